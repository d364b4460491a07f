//! The functions of collections, numbers and types.

use super::signature::Accepts::{self, *};
use super::signature::Marks::{self, Deep, Outer, Own};
use super::signature::{Outcome, Signature};
use super::{Host, lists, maps, numbers, search, sets, types};
use crate::lang::eval::Value;

pub fn find(name: &str) -> Option<&'static Signature> {
    TABLE.get(TABLE.binary_search_by_key(&name, |signature| signature.name).ok()?)
}

const fn row(
    name: &'static str,
    parameters: &'static [Accepts],
    rest: Option<Accepts>,
    marks: Marks,
    result: Accepts,
    run: fn(&[Value], &mut dyn Host) -> Outcome,
) -> Signature {
    Signature { name, parameters, rest, marks, result, run }
}

/// In alphabetical order.
pub static TABLE: &[Signature] = &[
    row("abs", &[Number], None, Deep, Number, numbers::abs),
    row("alltrue", &[Bools], None, Deep, Bool, search::alltrue),
    row("anytrue", &[Bools], None, Deep, Bool, search::anytrue),
    row("ceil", &[Number], None, Deep, Number, numbers::ceil),
    row("chunklist", &[List, Number], None, Outer, List, lists::chunklist),
    row("coalesce", &[], Some(Nullable), Deep, Any, search::coalesce),
    row("coalescelist", &[], Some(Nullable), Deep, Any, search::coalescelist),
    row("compact", &[Strings], None, Deep, Strings, lists::compact),
    row("concat", &[Any], Some(Any), Outer, Any, lists::concat),
    row("contains", &[Any, Open], None, Deep, Bool, search::contains),
    row("distinct", &[List], None, Deep, List, sets::distinct),
    row("element", &[Open, Number], None, Outer, Nullable, lists::element),
    row("ephemeralasnull", &[Nullable], None, Own, Nullable, types::ephemeralasnull),
    row("flatten", &[Any], None, Outer, Any, lists::flatten),
    row("floor", &[Number], None, Deep, Number, numbers::floor),
    row("index", &[Any, Open], None, Deep, Number, search::index),
    row("issensitive", &[Nullable], None, Own, Bool, types::issensitive),
    row("keys", &[Any], None, Outer, Any, maps::keys),
    row("length", &[Open], None, Outer, Number, lists::length),
    row("log", &[Number, Number], None, Deep, Number, numbers::log),
    row("lookup", &[Open, String], Some(Nullable), Own, Nullable, maps::lookup),
    row("matchkeys", &[List, List, List], None, Deep, List, search::matchkeys),
    row("max", &[Number], Some(Number), Deep, Number, numbers::max),
    row("merge", &[], Some(Nullable), Own, Any, maps::merge),
    row("min", &[Number], Some(Number), Deep, Number, numbers::min),
    row("nonsensitive", &[Nullable], None, Own, Nullable, types::nonsensitive),
    row("one", &[Any], None, Deep, Nullable, lists::one),
    row("parseint", &[Any, Number], None, Deep, Number, numbers::parseint),
    row("pow", &[Number, Number], None, Deep, Number, numbers::pow),
    row("range", &[Number], Some(Number), Deep, List, numbers::range),
    row("reverse", &[Any], None, Outer, Any, lists::reverse),
    row("sensitive", &[Nullable], None, Own, Nullable, types::sensitive),
    row("setintersection", &[Set], Some(Set), Deep, Set, sets::intersection),
    row("setproduct", &[Any, Any], Some(Any), Outer, Any, sets::product),
    row("setsubtract", &[Set, Set], None, Deep, Set, sets::subtract),
    row("setunion", &[Set], Some(Set), Deep, Set, sets::union),
    row("signum", &[Number], None, Deep, Number, numbers::signum),
    row("slice", &[Open, Number, Number], None, Outer, Any, lists::slice),
    row("sort", &[Strings], None, Deep, Strings, lists::sort),
    row("sum", &[Any], None, Deep, Number, numbers::sum),
    row("tobool", &[Nullable], None, Own, Nullable, types::tobool),
    row("tolist", &[Nullable], None, Own, Nullable, types::tolist),
    row("tomap", &[Nullable], None, Own, Nullable, types::tomap),
    row("tonumber", &[Nullable], None, Own, Nullable, types::tonumber),
    row("toset", &[Nullable], None, Own, Nullable, types::toset),
    row("tostring", &[Nullable], None, Own, Nullable, types::tostring),
    row("transpose", &[StringsByName], None, Deep, StringsByName, maps::transpose),
    row("values", &[Any], None, Outer, Any, maps::values),
    row("zipmap", &[Strings, Any], None, Outer, Any, maps::zipmap),
];
