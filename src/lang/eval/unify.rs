//! Which types convert to which, and the one type that several can share.

use std::rc::Rc;

use super::Type;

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
