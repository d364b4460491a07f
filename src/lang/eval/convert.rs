//! Converts values and finds the one type that several can share, as Terraform does.
//! Symbols and sensitivity survive.

use std::rc::Rc;

use super::equality::{is_unsettled_set, set_of};
use super::term::Node;
use super::{Data, Error, Fields, Number, Symbol, Type, Value};

pub fn convert(value: &Value, ty: &Type) -> Result<Value, Error> {
    let converted = match (&value.data, ty) {
        (_, Type::Dynamic)
        | (Data::Bool(_), Type::Bool)
        | (Data::Number(_), Type::Number)
        | (Data::String(_), Type::String) => return Ok(value.clone()),
        (Data::List(have, _), Type::List(want))
        | (Data::Set(have, _), Type::Set(want))
        | (Data::Map(have, _), Type::Map(want))
            if *have == **want || **want == Type::Dynamic =>
        {
            return Ok(value.clone());
        }
        (Data::Null(from), _) if is_convertible(from, ty) => Data::Null(filled(ty, from)).into(),
        (Data::Symbol(symbol), _) => convert_symbol(value, symbol, ty)?,
        (Data::Bool(flag), Type::String) => Value::string(&flag.to_string()),
        (Data::Number(number), Type::String) => Value::string(&number.to_string()),
        (Data::String(text), Type::Number) => Number::read(text)?.into(),
        (Data::String(text), Type::Bool) if matches!(&**text, "true" | "1") => true.into(),
        (Data::String(text), Type::Bool) if matches!(&**text, "false" | "0") => false.into(),
        (Data::Set(..), Type::List(_)) if is_unsettled_set(value) => {
            Symbol::derived("tolist", std::slice::from_ref(value), filled(ty, &value.ty()))
        }
        (Data::List(..) | Data::Set(..) | Data::Tuple(_), Type::List(wanted)) => {
            let (element, elements) = convert_children(value, wanted)?;
            Data::List(element, elements.into()).into()
        }
        (Data::List(..) | Data::Set(..) | Data::Tuple(_), Type::Set(wanted)) => {
            let (element, elements) = convert_children(value, wanted)?;
            set_of(element, elements)
        }
        (Data::Map(_, fields) | Data::Object(fields), Type::Map(wanted)) => {
            let (element, elements) = convert_children(value, wanted)?;
            Data::Map(element, Rc::new(fields.keys().cloned().zip(elements).collect())).into()
        }
        (Data::Tuple(elements), Type::Tuple(types)) if elements.len() == types.len() => {
            let pairs = elements.iter().zip(types.iter());
            Data::Tuple(pairs.map(|(element, ty)| convert(element, ty)).collect::<Result<_, _>>()?)
                .into()
        }
        (Data::Map(_, fields) | Data::Object(fields), Type::Object(types)) => {
            let converted = types.iter().map(|(name, ty)| {
                let missing = || Error::invalid(format!("the attribute {name:?} is required"));
                Ok((name.clone(), convert(fields.get(name).ok_or_else(missing)?, ty)?))
            });
            Data::Object(Rc::new(converted.collect::<Result<Fields, Error>>()?)).into()
        }
        _ => return Err(required(ty)),
    };
    Ok(converted.marked(value.sensitive))
}

fn required(ty: &Type) -> Error {
    Error::invalid(format!("{} is required", ty.in_words()))
}

/// The children of a collection, and the one type that they all have.
fn convert_children(value: &Value, wanted: &Type) -> Result<(Type, Vec<Value>), Error> {
    let mixed = || Error::invalid("all elements must have the same type");
    let all_to = |children: &mut dyn Iterator<Item = &Value>, ty: &Type| {
        children.map(|child| convert(child, ty)).collect::<Result<Vec<_>, _>>()
    };
    let from = value.ty();
    // A symbol of unknown type may turn out to fit.
    let is_open = || !value.is_wholly_known();
    let element = element_type(&from, wanted).or_else(|| is_open().then_some(Type::Dynamic));
    let element = element.ok_or_else(mixed)?;
    if !from.parts().all(|part| is_convertible(part, &element)) {
        return Err(Error::invalid(format!("each element must be {}", element.in_words())));
    }
    let mut children = all_to(&mut value.children(), &element)?;
    if children.is_empty() {
        return Ok((
            from.parts().next().map_or(element.clone(), |part| filled(&element, part)),
            children,
        ));
    } else if !element.has_dynamic() {
        return Ok((element, children));
    }
    let types = |children: &[Value]| -> Vec<Type> {
        children.iter().map(Value::ty).filter(|ty| *ty != Type::Dynamic).collect()
    };
    if let Some(shared) = unify(&types(&children)) {
        children = all_to(&mut children.iter(), &shared)?;
    }
    let mut types = types(&children);
    types.dedup();
    if types.len() > 1 && !is_open() {
        return Err(mixed());
    }
    Ok((unify(&types).unwrap_or(element), children))
}

/// It keeps its name, unless becoming a set may reorder it.
fn convert_symbol(value: &Value, symbol: &Symbol, ty: &Type) -> Result<Value, Error> {
    if symbol.ty == *ty {
        return Ok(value.clone());
    } else if !symbol.ty.has_dynamic() && !is_convertible(&symbol.ty, ty) {
        return Err(required(ty));
    }
    let ty = filled(ty, &symbol.ty);
    if matches!(ty, Type::Set(_)) && !matches!(symbol.ty, Type::Set(_)) {
        return Ok(Symbol::derived("toset", std::slice::from_ref(value), ty));
    }
    let known = symbol.known.as_ref().map(|known| {
        let converted = known.iter().filter_map(|(name, field)| {
            let Type::Object(types) = &ty else { return None };
            Some((name.clone(), convert(field, types.get(name)?).ok()?))
        });
        Rc::new(converted.collect())
    });
    let mut term = symbol.term.clone();
    if term.is_template() && ty != Type::String {
        term = Node::Group(term).into();
    }
    Ok(Symbol { term, ty, known, ..symbol.clone() }.into())
}

/// The wanted type, with each `any` in it replaced by what stands there in `from`.
fn filled(wanted: &Type, from: &Type) -> Type {
    let inner = |element: &Type| {
        let shared = unify(&from.parts().cloned().collect::<Vec<_>>());
        Rc::new(filled(element, &shared.unwrap_or(Type::Dynamic)))
    };
    match (wanted, from) {
        (Type::Dynamic, _) => from.clone(),
        (Type::List(element), _) => Type::List(inner(element)),
        (Type::Set(element), _) => Type::Set(inner(element)),
        (Type::Map(element), _) => Type::Map(inner(element)),
        (Type::Tuple(wanted), Type::Tuple(from)) if wanted.len() == from.len() => Type::Tuple(
            wanted.iter().zip(from.iter()).map(|(wanted, from)| filled(wanted, from)).collect(),
        ),
        (Type::Object(wanted), Type::Object(_) | Type::Map(_)) => {
            let fields = wanted.iter().map(|(name, wanted)| {
                let part = if let Type::Object(from) = from {
                    from.get(name)
                } else {
                    from.parts().next()
                };
                (name.clone(), filled(wanted, part.unwrap_or(&Type::Dynamic)))
            });
            Type::Object(Rc::new(fields.collect()))
        }
        _ => wanted.clone(),
    }
}

/// The type that all of these convert to, as Terraform picks it.
pub fn unify(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    if types.iter().all(|ty| ty == first) {
        return Some(first.clone());
    }
    let known = || types.iter().filter(|ty| **ty != Type::Dynamic);
    let all = |test: fn(&Type) -> bool| known().all(test);
    let has_dynamic = types.contains(&Type::Dynamic);
    let shared = || unify(&types.iter().flat_map(Type::parts).cloned().collect::<Vec<_>>());
    let all_reach = |wanted: &Type| types.iter().all(|ty| is_convertible(ty, wanted));
    let collection = |wrap: fn(Rc<Type>) -> Type| Some(wrap(shared()?.into())).filter(all_reach);
    let kind = known().next().map(std::mem::discriminant);
    if !all(Type::is_primitive) && known().all(|ty| Some(std::mem::discriminant(ty)) == kind) {
        return match first {
            _ if has_dynamic => Some(Type::Dynamic),
            Type::Set(_) => collection(Type::Set),
            Type::Tuple(_) | Type::Object(_) if types.iter().all(|ty| same_shape(ty, first)) => {
                let fallback = if matches!(first, Type::Tuple(_)) { Type::List } else { Type::Map };
                Some(by_position(types)?).filter(all_reach).or_else(|| collection(fallback))
            }
            Type::List(_) | Type::Tuple(_) => collection(Type::List),
            _ => collection(Type::Map),
        };
    }
    let mixed = if all(|ty| matches!(ty, Type::List(_) | Type::Tuple(_))) {
        with_structures_as(Type::List, types)
    } else if all(|ty| matches!(ty, Type::Map(_) | Type::Object(_))) {
        with_structures_as(Type::Map, types)
    } else {
        None
    };
    if mixed.is_some() && !all(Type::is_primitive) {
        return mixed;
    }
    if known().any(|ty| matches!(ty, Type::Tuple(_)))
        && known().any(|ty| matches!(ty, Type::Object(_)))
    {
        return None;
    }
    let mut candidates: Vec<_> = types.iter().collect();
    candidates.sort_by_cached_key(|ty| preference(ty));
    candidates.dedup();
    candidates.into_iter().find(|wanted| all_reach(wanted)).cloned()
}

fn same_shape(one: &Type, other: &Type) -> bool {
    match (one, other) {
        (Type::Tuple(one), Type::Tuple(other)) => one.len() == other.len(),
        (Type::Object(one), Type::Object(other)) => one.keys().eq(other.keys()),
        _ => false,
    }
}

/// For tuples or objects of one shape.
fn by_position(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    let mut rows: Vec<_> = types.iter().map(Type::parts).collect();
    let columns = first
        .parts()
        .map(|_| unify(&rows.iter_mut().filter_map(Iterator::next).cloned().collect::<Vec<_>>()));
    let columns = columns.collect::<Option<Vec<_>>>()?;
    Some(match first {
        Type::Object(fields) => {
            Type::Object(Rc::new(fields.keys().cloned().zip(columns).collect()))
        }
        _ => Type::Tuple(columns.into()),
    })
}

/// Makes one collection of the tuples or objects, and unifies that with the other collections.
fn with_structures_as(wrap: fn(Rc<Type>) -> Type, types: &[Type]) -> Option<Type> {
    let (structures, mut rest): (Vec<_>, Vec<_>) =
        types.iter().cloned().partition(|ty| matches!(ty, Type::Tuple(_) | Type::Object(_)));
    let parts: Vec<_> = structures.iter().flat_map(Type::parts).cloned().collect();
    let collection = wrap(unify(&parts)?.into());
    structures.iter().all(|ty| is_convertible(ty, &collection)).then_some(())?;
    rest.push(collection);
    unify(&rest).filter(|ty| *ty != Type::Dynamic)
}

/// The more general type sorts first.
fn preference(ty: &Type) -> Vec<u8> {
    let rank = match ty {
        Type::String => 0,
        Type::Number | Type::Bool => 1,
        Type::List(_) | Type::Map(_) => 2,
        Type::Tuple(_) | Type::Object(_) => 3,
        Type::Set(_) => 4,
        Type::Dynamic => 5,
    };
    [rank].into_iter().chain(ty.parts().flat_map(preference)).collect()
}

/// Whether some value of the one type converts to the other.
pub fn is_convertible(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Dynamic, _) | (_, Type::Dynamic) => true,
        (Type::String, other) | (other, Type::String) => other.is_primitive(),
        (Type::List(from) | Type::Set(from), Type::List(to) | Type::Set(to))
        | (Type::Map(from), Type::Map(to)) => is_convertible(from, to),
        (Type::Tuple(_), Type::List(element) | Type::Set(element))
        | (Type::Object(_), Type::Map(element)) => element_type(from, element)
            .is_some_and(|element| from.parts().all(|part| is_convertible(part, &element))),
        (Type::Tuple(from), Type::Tuple(to)) => {
            from.len() == to.len()
                && from.iter().zip(to.iter()).all(|(from, to)| is_convertible(from, to))
        }
        (Type::Object(from), Type::Object(to)) => {
            to.iter().all(|(name, to)| from.get(name).is_some_and(|from| is_convertible(from, to)))
        }
        (Type::Map(from), Type::Object(to)) => to.values().all(|to| is_convertible(from, to)),
        _ => from == to,
    }
}

/// What the parts of `from` become in a collection of `wanted`, which may be `any`.
pub fn element_type(from: &Type, wanted: &Type) -> Option<Type> {
    if *wanted != Type::Dynamic || from.parts().next().is_none() {
        return Some(wanted.clone());
    }
    let shared = unify(&from.parts().cloned().collect::<Vec<_>>())?;
    let is_vague = shared == Type::Dynamic && from.parts().any(|part| *part != Type::Dynamic);
    (!is_vague || matches!(from, Type::Object(_))).then_some(shared)
}
