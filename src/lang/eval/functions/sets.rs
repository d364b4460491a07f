//! Functions of sets, and others that drop repeats.

use foldhash::HashSet;

use super::Host;
use super::signature::{
    Outcome, Stop, element_type, invalid, known, like, list, sequence, unfit, wrong_count,
};
use crate::lang::eval::convert::{convert, unify};
use crate::lang::eval::equality::{fingerprint, set_of};
use crate::lang::eval::{Data, Type, Value};

pub fn distinct(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let all = sequence(source)?;
    host.spend(all.len())?;
    let mut seen = HashSet::default();
    let kept: Vec<_> =
        all.iter().filter(|element| seen.insert(fingerprint(element))).cloned().collect();
    if kept.len() > 1 && !source.is_wholly_known() && !differ_at_one_end(&kept) {
        return Err(Stop::Unknown);
    }
    Ok(like(source, kept))
}

/// Whether they are templates such as `${a}-x` and `${a}-y`, which no value of `a` makes equal.
fn differ_at_one_end(values: &[Value]) -> bool {
    let split = values.iter().map(|value| Some(value.as_symbol()?.term.affixes()));
    let Some(split) = split.collect::<Option<Vec<_>>>() else { return false };
    let pairs = || split.iter().zip(split.iter().skip(1));
    values.iter().filter_map(Value::as_symbol).all(|symbol| symbol.term.is_template())
        && pairs().all(|((_, one, _), (_, other, _))| one == other)
        && (pairs().all(|((one, ..), (other, ..))| one == other)
            || pairs().all(|((.., one), (.., other))| one == other))
}

/// The sets, converted to the one element type that they share.
fn alike(arguments: &[Value], host: &mut dyn Host) -> Result<(Type, Vec<Value>), Stop> {
    host.spend(arguments.iter().flat_map(Value::children).count())?;
    let typed = arguments
        .iter()
        .filter(|set| set.children().next().is_some() || element_type(set) != Type::Dynamic);
    let types: Vec<_> = typed.map(element_type).collect();
    let Some(ty) = unify(&types).or(types.is_empty().then_some(Type::Dynamic)) else {
        return invalid("the sets must have the same element type");
    };
    let sets = arguments.iter().map(|set| convert(set, &Type::Set(ty.clone().into())));
    let sets = sets.collect::<Result<Vec<_>, _>>()?;
    let mut filled: Vec<_> = sets.iter().map(element_type).collect();
    filled.dedup();
    match filled.pop() {
        Some(ty) if filled.is_empty() => Ok((ty, sets)),
        _ if !sets.iter().all(Value::is_wholly_known) => Ok((ty, sets)),
        _ => invalid("the sets must have the same element type"),
    }
}

pub fn union(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let (ty, sets) = alike(arguments, host)?;
    Ok(set_of(ty, sets.iter().flat_map(Value::children).cloned()))
}

pub fn intersection(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    sift(true, arguments, host)
}

pub fn subtract(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    sift(false, arguments, host)
}

/// Keeps the elements of the first set that the others have, or those that they lack.
fn sift(keeps_shared: bool, arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let (ty, sets) = alike(arguments, host)?;
    let Some((first, others)) = sets.split_first() else { return wrong_count() };
    let mut kept: Vec<_> = known(first)?.children().cloned().collect();
    for other in others {
        let members: HashSet<_> = known(other)?.children().map(fingerprint).collect();
        kept.retain(|element| members.contains(&fingerprint(element)) == keeps_shared);
    }
    Ok(Data::Set(ty, kept.into()).into())
}

pub fn product(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let mut factors = Vec::new();
    for argument in arguments {
        factors.push(match argument.data {
            Data::List(..) | Data::Set(..) => argument.clone(),
            Data::Tuple(_) => convert(argument, &Type::List(Type::Dynamic.into()))?,
            _ => return unfit(argument, "a list or a set is required"),
        });
    }
    let columns: Vec<_> = factors.iter().filter_map(Value::elements).collect();
    let count = columns.iter().fold(1, |count: usize, column| count.saturating_mul(column.len()));
    host.spend(count.saturating_mul(columns.len()))?;
    let rows = (0..count).map(|row| {
        let mut stride = count;
        Value::tuple(columns.iter().filter_map(|column| {
            stride /= column.len();
            column.get(row / stride % column.len()).cloned()
        }))
    });
    let ty = Type::Tuple(factors.iter().map(element_type).collect());
    let has_set = factors.iter().any(|factor| matches!(factor.data, Data::Set(..)));
    Ok(if has_set { set_of(ty, rows) } else { list(ty, rows) })
}
