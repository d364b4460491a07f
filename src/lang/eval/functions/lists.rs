//! Functions that measure, cut and join lists.

use unicode_segmentation::UnicodeSegmentation;

use super::Host;
use super::signature::{
    Outcome, Stop, element_type, elements, invalid, like, list, sequence, size, text, whole,
    wrong_count,
};
use crate::lang::eval::convert::{convert, unify};
use crate::lang::eval::{Data, Number, Symbol, Type, Value};

pub fn length(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [value] = arguments else { return wrong_count() };
    let length = match &value.data {
        Data::String(text) => text.graphemes(true).count(),
        Data::Map(_, fields) | Data::Object(fields) => fields.len(),
        Data::Symbol(symbol) if matches!(symbol.ty, Type::Tuple(_) | Type::Object(_)) => {
            symbol.ty.parts().count()
        }
        _ => elements(value)?.len(),
    };
    Ok(Number::from(length).into())
}

fn symbol_at(source: &Value, symbol: &Symbol, position: usize) -> Value {
    let ty = match &symbol.ty {
        Type::Tuple(types) => types.get(position).cloned().unwrap_or(Type::Dynamic),
        _ => element_type(source),
    };
    symbol.element(&Number::from(position).into()).with_type(ty).into()
}

pub fn element(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [source, index] = arguments else { return wrong_count() };
    let index = whole(index)?;
    if let (Some(symbol), Ok(position)) = (source.as_symbol(), usize::try_from(index)) {
        return Ok(symbol_at(source, symbol, position));
    }
    let all = sequence(source)?;
    let found =
        index.checked_rem_euclid(all.len() as i64).and_then(|position| all.get(position as usize));
    found.cloned().map_or_else(|| invalid("the list is empty"), Ok)
}

pub fn slice(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source, start, end] = arguments else { return wrong_count() };
    let range = size(start)?..size(end)?;
    if let Some(symbol) = source.as_symbol().filter(|_| range.start <= range.end) {
        host.spend(range.len())?;
        return Ok(like(source, range.map(|position| symbol_at(source, symbol, position))));
    }
    let Some(part) = sequence(source)?.get(range) else {
        return invalid("the range is outside the list");
    };
    host.spend(part.len())?;
    Ok(like(source, part.iter().cloned()))
}

pub fn one(arguments: &[Value], _: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    match elements(source)? {
        [] => Ok(Data::Null(element_type(source)).into()),
        [only] => Ok(only.clone()),
        _ => invalid("there must be at most one element"),
    }
}

pub fn concat(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let parts = arguments.iter().map(sequence).collect::<Result<Vec<_>, _>>()?;
    host.spend(parts.iter().map(|part| part.len()).sum())?;
    let all_lists = arguments.iter().all(|argument| matches!(argument.data, Data::List(..)));
    let shared = all_lists.then(|| unify(&arguments.iter().map(Value::ty).collect::<Vec<_>>()));
    let Some(shared) = shared.flatten() else { return Ok(Value::tuple(parts.concat())) };
    let lists = arguments
        .iter()
        .map(|argument| convert(argument, &shared))
        .collect::<Result<Vec<_>, _>>()?;
    let filled = lists.iter().find(|list| list.children().next().is_some());
    let ty = filled.map(element_type).or_else(|| shared.parts().next().cloned());
    let joined = list(ty.unwrap_or(Type::Dynamic), lists.iter().flat_map(Value::children).cloned());
    Ok(joined)
}

pub fn flatten(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let (mut flat, mut sensitive) = (Vec::new(), false);
    let mut open = vec![elements(source)?.iter()];
    while let Some(level) = open.last_mut() {
        let Some(element) = level.next() else {
            open.pop();
            continue;
        };
        host.spend(1)?;
        if element.elements().is_some() || element.as_symbol().is_some_and(may_be_a_sequence) {
            sensitive |= element.sensitive;
            open.push(elements(element)?.iter());
        } else {
            flat.push(element.clone());
        }
    }
    Ok(Value::tuple(flat).marked(sensitive))
}

fn may_be_a_sequence(symbol: &Symbol) -> bool {
    symbol.known.is_none()
        && matches!(symbol.ty, Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_))
}

pub fn reverse(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let all = elements(source)?;
    host.spend(all.len())?;
    Ok(like(source, all.iter().rev().cloned()))
}

pub fn chunklist(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source, width] = arguments else { return wrong_count() };
    let all = sequence(source)?;
    host.spend(all.len())?;
    let width = Some(size(width)?).filter(|&width| width > 0).unwrap_or(usize::MAX);
    Ok(list(source.ty(), all.chunks(width).map(|chunk| like(source, chunk.iter().cloned()))))
}

pub fn compact(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let all = sequence(source)?;
    host.spend(all.len())?;
    if all.iter().filter_map(Value::as_symbol).any(|symbol| !symbol.has_text) {
        return Err(Stop::Unknown);
    }
    let kept = all.iter().filter(|element| !element.is_null() && element.as_str() != Some(""));
    Ok(like(source, kept.cloned()))
}

pub fn sort(arguments: &[Value], host: &mut dyn Host) -> Outcome {
    let [source] = arguments else { return wrong_count() };
    let all = sequence(source)?;
    if matches!(all, [only] if !only.is_null()) {
        return Ok(source.clone());
    }
    host.spend(all.len())?;
    all.iter().try_for_each(|element| text(element).map(drop))?;
    let mut sorted = all.to_vec();
    sorted.sort_by(|one, other| one.as_str().cmp(&other.as_str()));
    Ok(like(source, sorted))
}
