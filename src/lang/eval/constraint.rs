//! The `type` of a variable or an output, with the defaults of its optional attributes.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::convert::convert;
use super::{Data, Error, Fields, Type, Value, constant};
use crate::lang::load::Definition;
use crate::lang::syntax::{self, Body, Expr, ExprKind};

#[derive(Clone, Debug)]
pub struct Constraint {
    pub ty: Type,
    /// The variable has a `type`.
    pub is_declared: bool,
    pub(super) inside: Inside,
}

#[derive(Clone, Debug)]
pub(super) enum Inside {
    /// Nothing below is optional.
    Plain,
    Elements(Box<Constraint>),
    Positions(Vec<Constraint>),
    /// An optional attribute has a default, which may be null.
    Attributes(BTreeMap<Rc<str>, (Constraint, Option<Value>)>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Filling {
    /// Exactly the type's attributes.
    All,
    /// Only those with a default, beside all that were given.
    Defaults,
}

impl Constraint {
    /// Fills in optional attributes, and converts.
    pub fn apply(&self, value: &Value) -> Result<Value, Error> {
        if self.ty == Type::Dynamic {
            return Ok(value.clone());
        }
        convert(&self.completed(value, Filling::All), &self.ty)
    }

    /// Fills in the optional attributes that have a default, for another type to convert.
    pub(super) fn with_defaults(&self, value: &Value) -> Value {
        self.completed(value, Filling::Defaults)
    }

    /// Its optional attributes stay optional, and are null when they are left out.
    pub(super) fn without_defaults(mut self) -> Self {
        self.clear_defaults();
        self
    }

    fn clear_defaults(&mut self) {
        match &mut self.inside {
            Inside::Plain => {}
            Inside::Elements(element) => element.clear_defaults(),
            Inside::Positions(all) => all.iter_mut().for_each(Self::clear_defaults),
            Inside::Attributes(all) => {
                for (inner, default) in all.values_mut() {
                    inner.clear_defaults();
                    *default = default.as_ref().map(|_| Data::Null(inner.ty.clone()).into());
                }
            }
        }
    }

    fn completed(&self, value: &Value, filling: Filling) -> Value {
        let data = match (&self.inside, &value.data) {
            (Inside::Plain, _) => return value.clone(),
            // Their own types may lack optional attributes.
            (_, Data::Null(_)) => Data::Null(Type::Dynamic),
            (_, Data::Symbol(symbol)) if symbol.ty != self.ty => {
                Data::Symbol(super::Symbol::clone(symbol).with_type(Type::Dynamic).into())
            }
            (Inside::Elements(element), Data::Map(_, fields) | Data::Object(fields)) => {
                let fields = fields
                    .iter()
                    .map(|(name, field)| (name.clone(), element.completed(field, filling)));
                Value::object(fields).data
            }
            (
                Inside::Elements(element),
                Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all),
            ) => Data::Tuple(all.iter().map(|each| element.completed(each, filling)).collect()),
            (Inside::Positions(positions), Data::Tuple(all)) if positions.len() == all.len() => {
                Data::Tuple(
                    positions
                        .iter()
                        .zip(all.iter())
                        .map(|(position, each)| position.completed(each, filling))
                        .collect(),
                )
            }
            (Inside::Attributes(attributes), Data::Map(_, given) | Data::Object(given)) => {
                let fills_all = filling == Filling::All;
                let mut fields = if fills_all { Fields::new() } else { Fields::clone(given) };
                for (name, (constraint, default)) in attributes {
                    let default =
                        default.as_ref().filter(|default| fills_all || !default.is_null());
                    let field = match (given.get(name), default) {
                        (Some(field), Some(default)) if field.is_null() => {
                            Some(default.clone().marked(field.sensitive))
                        }
                        (Some(field), _) => Some(constraint.completed(field, filling)),
                        (None, default) => default.cloned(),
                    };
                    fields.extend(field.map(|field| (name.clone(), field)));
                }
                Data::Object(fields.into())
            }
            _ => return value.clone(),
        };
        Value { data, sensitive: value.sensitive }
    }

    /// `path` has attribute names from the top, and passes through collections.
    pub fn is_optional(&self, path: &[&str]) -> bool {
        match (&self.inside, path) {
            (Inside::Elements(element), _) => element.is_optional(path),
            (Inside::Positions(all), _) => all.iter().any(|each| each.is_optional(path)),
            (Inside::Attributes(all), [name, rest @ ..]) => {
                all.get(*name).is_some_and(|(inner, default)| {
                    if rest.is_empty() { default.is_some() } else { inner.is_optional(rest) }
                })
            }
            _ => false,
        }
    }
}

/// What all instances of a module share of one variable or output.
pub(super) struct Declaration {
    pub(super) constraint: Constraint,
    /// The type that an override replaced. Its optional attributes still give the defaults.
    pub(super) replaced: Option<Constraint>,
    pub(super) default: Option<Result<Value, Error>>,
    pub(super) is_nullable: bool,
}

impl Declaration {
    pub fn apply(&self, value: &Value) -> Result<Value, Error> {
        let filled = self.replaced.as_ref().map(|replaced| replaced.with_defaults(value));
        self.constraint.apply(filled.as_ref().unwrap_or(value))
    }
}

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
