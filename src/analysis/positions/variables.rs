//! What a variable's type or default, and its module's callers, tell about its value.

use super::overview::Arrival;
use super::surroundings::Passed;
use super::{Extent, Facts, ListSource, Provenance, Shape, Spelling};
use crate::lang::load::Definition;
use crate::lang::syntax::{Expr, ExprKind};

pub fn facts<'a>(
    variable: &'a Definition,
    source: ListSource,
    passed: Option<&'a Passed>,
) -> Facts<'a> {
    let mut own = declared(variable, source);
    let Some(passed) = passed else { return own };
    let (is_typed, alone) = (variable.get("type").is_some(), own.shape);
    if !is_typed && matches!(alone, Shape::List | Shape::Map) {
        own.shape = Shape::Unknown;
    }
    let mut facts = passed.overview.onto(own, Arrival { span: variable.header, call: None });
    // A default that is a list still counts while some call leaves it in place.
    if facts.shape == Shape::Unknown || (alone == Shape::List && !passed.is_set_by_all) {
        facts.shape = alone;
    }
    if let Some(list) = passed.length_of.as_ref().filter(|_| !facts.number.at_most_one) {
        facts.number.lengths =
            vec![ListSource { origin: Provenance::Input, name: format!("var.{list}").into() }];
    }
    facts
}

fn declared<'a>(variable: &'a Definition, source: ListSource) -> Facts<'a> {
    let value = Facts::opaque(source);
    match (variable.get("type"), variable.get("default").map(|default| &default.bare().kind)) {
        (Some(constraint), _) => typed(value, constraint),
        (_, Some(ExprKind::Tuple(items)))
            if items.first().is_some_and(|item| item.as_str().is_some()) =>
        {
            let element = value.element().shaped(Shape::Scalar);
            value.shaped(Shape::List).holding(element)
        }
        (_, Some(ExprKind::Tuple(_))) => value.shaped(Shape::List),
        (_, Some(ExprKind::Object(_))) => value.shaped(Shape::Map),
        (_, Some(ExprKind::Number(_))) => Facts { spelling: Spelling::Number, ..value },
        (_, Some(ExprKind::Bool(_))) => Facts::scalar(Extent::switch()),
        _ => value,
    }
}

fn typed<'a>(value: Facts<'a>, constraint: &'a Expr) -> Facts<'a> {
    let (keyword, inner) = match &constraint.bare().kind {
        // Terraform 0.11 wrote types in quotes.
        ExprKind::Variable(keyword) | ExprKind::String(keyword) => (keyword, None),
        ExprKind::Call(call) => (&call.name.text, call.arguments.first()),
        _ => return value,
    };
    let shape = match (&**keyword, inner) {
        ("optional", Some(inner)) => return typed(value, inner),
        ("object", Some(Expr { kind: ExprKind::Object(fields), .. })) => {
            let field = |(name, ty): &'a (Expr, Expr)| {
                name.as_str().map(|name| (name, typed(value.field(name), ty)))
            };
            return value.clone().shaped(Shape::Map).with_fields(fields.iter().filter_map(field));
        }
        ("bool", _) => return Facts::scalar(Extent::switch()),
        ("number", _) => {
            return Facts { spelling: Spelling::Number, ..value.shaped(Shape::Scalar) };
        }
        ("string", _) => Shape::Scalar,
        ("list" | "tuple", _) => Shape::List,
        ("set", _) => Shape::Set,
        ("map", _) => Shape::Map,
        _ => Shape::Unknown,
    };
    match inner.map(|ty| typed(value.element(), ty)) {
        Some(element) => value.shaped(shape).holding(element),
        None => value.shaped(shape),
    }
}
