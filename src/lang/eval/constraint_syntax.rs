//! Reads a type constraint from the code.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::constraint::{Constraint, Inside};
use super::{Error, Type, Value, constant};
use crate::lang::load::Definition;
use crate::lang::syntax::{self, Body, Expr, ExprKind};

fn not_a_type() -> Error {
    Error::invalid("`type` must be a type, such as `string` or `list(number)`")
}

impl Constraint {
    pub fn of(variable: &Definition) -> Result<Self, Error> {
        Self::declared_in(&variable.body)
    }

    pub(super) fn declared_in(body: &Body) -> Result<Self, Error> {
        let Some(written) = body.get("type") else {
            return Ok(Self { is_declared: false, ..Self::plain(Type::Dynamic) });
        };
        // JSON files and Terraform 0.11 quote the type.
        let unquoted = written.as_str().map(syntax::parse_expression).transpose();
        let unquoted = unquoted.map_err(|_| not_a_type())?;
        let written = unquoted.as_ref().unwrap_or(written);
        match &written.kind {
            ExprKind::Variable(name) if name == "list" => {
                Ok(Self::plain(Type::List(Type::Dynamic.into())))
            }
            ExprKind::Variable(name) if name == "map" => {
                Ok(Self::plain(Type::Map(Type::Dynamic.into())))
            }
            _ => Self::parse(written),
        }
    }

    fn plain(ty: Type) -> Self {
        Self { ty, is_declared: true, inside: Inside::Plain }
    }

    pub(super) fn parse(written: &Expr) -> Result<Self, Error> {
        let call = match &written.bare().kind {
            ExprKind::Call(call) => call,
            ExprKind::Variable(name) => {
                return Ok(Self::plain(match name.as_str() {
                    "any" => Type::Dynamic,
                    "bool" => Type::Bool,
                    "number" => Type::Number,
                    "string" => Type::String,
                    _ => return Err(not_a_type()),
                }));
            }
            _ => return Err(not_a_type()),
        };
        let [argument] = &*call.arguments else { return Err(not_a_type()) };
        let collection = |kind: fn(Rc<Type>) -> Type| {
            let element = Self::parse(argument)?;
            Ok::<_, Error>((kind(element.ty.clone().into()), Inside::Elements(element.into())))
        };
        let (ty, inside) = match (call.name.text.as_str(), &argument.kind) {
            ("list", _) => collection(Type::List)?,
            ("set", _) => collection(Type::Set)?,
            ("map", _) => collection(Type::Map)?,
            ("tuple", ExprKind::Tuple(all)) => {
                let all = all.iter().map(Self::parse).collect::<Result<Vec<_>, _>>()?;
                (
                    Type::Tuple(all.iter().map(|each| each.ty.clone()).collect()),
                    Inside::Positions(all),
                )
            }
            ("object", ExprKind::Object(items)) => {
                let mut all = BTreeMap::<Rc<str>, _>::new();
                for (name, written) in items {
                    all.insert(
                        Rc::from(name.as_str().ok_or_else(not_a_type)?),
                        Self::attribute(written)?,
                    );
                }
                let types = all.iter().map(|(name, (each, _))| (name.clone(), each.ty.clone()));
                (Type::Object(Rc::new(types.collect())), Inside::Attributes(all))
            }
            _ => return Err(not_a_type()),
        };
        let is_plain = |inner: &Self| matches!(inner.inside, Inside::Plain);
        let has_no_optional = match &inside {
            Inside::Plain => true,
            Inside::Elements(element) => is_plain(element),
            Inside::Positions(all) => all.iter().all(is_plain),
            Inside::Attributes(all) => {
                all.values().all(|(each, default)| is_plain(each) && default.is_none())
            }
        };
        Ok(Self {
            ty,
            is_declared: true,
            inside: if has_no_optional { Inside::Plain } else { inside },
        })
    }

    fn attribute(written: &Expr) -> Result<(Self, Option<Value>), Error> {
        let (ty, default) = match &written.kind {
            ExprKind::Call(call) if call.name.text == "optional" => match &*call.arguments {
                [ty] => (ty, Value::null()),
                [ty, default] => (ty, constant(default)?),
                _ => return Err(not_a_type()),
            },
            _ => return Ok((Self::parse(written)?, None)),
        };
        let constraint = Self::parse(ty)?;
        let default = constraint.apply(&default)?;
        Ok((constraint, Some(default)))
    }
}
