//! What a variable's type, or else its default, tells about its value.

use super::{Extent, Facts, Shape, Source};
use crate::config::Definition;
use crate::syntax::{Expr, ExprKind};

pub fn facts<'a>(variable: &'a Definition, source: Source) -> Facts<'a> {
    let value = Facts::opaque(source);
    match (variable.get("type"), variable.get("default").map(|default| &default.bare().kind)) {
        (Some(constraint), _) => typed(value, constraint),
        (_, Some(ExprKind::Tuple(items)))
            if items.first().is_some_and(|it| it.as_str().is_some()) =>
        {
            let element = value.element().shaped(Shape::Scalar);
            value.shaped(Shape::List).holding(element)
        }
        (_, Some(ExprKind::Tuple(_))) => value.shaped(Shape::List),
        (_, Some(ExprKind::Object(_))) => value.shaped(Shape::Map),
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
        ("string" | "number", _) => Shape::Scalar,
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
