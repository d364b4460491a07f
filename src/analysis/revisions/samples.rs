//! Values that some caller might pass, made from the types and defaults of variables.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::{Value as Json, json};

use crate::base::words::visible;
use crate::lang::eval::{self, Constraint, Number, Type, Value};
use crate::lang::load::{Configuration, Definition};
use crate::lang::syntax::{Body, Expr, ExprKind, StepKind};

/// So many attributes are tried for an element whose type is `any`.
const MOST_GUESSES: usize = 200;

/// So many of a caller's values are shown.
pub const LINES: usize = 8;

/// The choices that a type leaves open.
#[derive(Clone, Copy)]
pub struct Style {
    pub flag: bool,
    /// Optional attributes are set too.
    pub is_full: bool,
    /// An element of type `any` is an object, and not a string.
    pub has_records: bool,
    /// A variable of type `any` is a map, and not a list.
    pub has_maps: bool,
    pub has_capitals: bool,
}

pub const STYLES: [Style; 6] = {
    let plain = Style {
        flag: true,
        is_full: false,
        has_records: false,
        has_maps: false,
        has_capitals: false,
    };
    let records = Style { has_records: true, ..plain };
    [
        plain,
        records,
        Style { has_maps: true, ..records },
        Style { is_full: true, ..records },
        Style { flag: false, is_full: true, ..records },
        Style { has_capitals: true, ..records },
    ]
};

pub struct Sampler {
    /// The attributes that the code reads from elements.
    guesses: BTreeSet<String>,
}

impl Sampler {
    pub fn new(configurations: [&Configuration; 2]) -> Self {
        let mut guesses = BTreeSet::new();
        for module in configurations.into_iter().flat_map(Configuration::modules) {
            module.definitions.iter().for_each(|block| guess_in(&block.body, &mut guesses));
        }
        Self { guesses: guesses.into_iter().take(MOST_GUESSES).collect() }
    }

    /// Records also get the attributes that these expressions read.
    pub fn reading<'a>(mut self, expressions: impl IntoIterator<Item = &'a Expr>) -> Self {
        let names = expressions.into_iter().filter_map(attribute_read).map(str::to_owned);
        self.guesses.extend(names.take(MOST_GUESSES));
        self
    }

    pub fn sample(&self, variable: &Definition, style: Style) -> Option<Json> {
        let constraint = Constraint::of(variable).ok()?;
        let default = variable.get("default").and_then(|default| eval::constant(default).ok());
        // Old code switches a block with `count = var.enabled`.
        if default
            .as_ref()
            .and_then(|default| default.as_number()?.to_usize())
            .is_some_and(|number| number <= 1)
        {
            return Some(usize::from(style.flag).into());
        }
        let ty = match (&constraint.ty, default.map(|default| default.ty())) {
            (Type::Dynamic, Some(Type::Tuple(_))) => Type::List(Type::Dynamic.into()),
            (Type::Dynamic, Some(Type::Object(fields))) if fields.is_empty() => {
                Type::Map(Type::Dynamic.into())
            }
            (Type::Dynamic, Some(ty)) if ty != Type::Dynamic => ty,
            (Type::Dynamic, _) if style.has_maps => Type::Map(Type::Dynamic.into()),
            (Type::Dynamic, _) if style.has_records => Type::List(Type::Dynamic.into()),
            (Type::Dynamic, _) => Type::String,
            (ty, _) => ty.clone(),
        };
        let stem = if style.has_capitals { "X" } else { "x" };
        Some(self.of_type(&ty, stem, &[], &constraint, style))
    }

    /// Every text differs from every other, and lists are out of order, so that a sort shows.
    fn of_type(
        &self,
        ty: &Type,
        stem: &str,
        path: &[&str],
        constraint: &Constraint,
        style: Style,
    ) -> Json {
        let inner = |ty: &Type, part: &str| {
            self.of_type(ty, &format!("{stem}{part}"), path, constraint, style)
        };
        let record =
            || self.guesses.iter().map(|name| (name.clone(), format!("{stem}-{name}"))).collect();
        match ty {
            Type::Bool => style.flag.into(),
            Type::Number => json!(2 + stem.matches('a').count()),
            Type::Dynamic if style.has_records => record(),
            // Before `optional`, a record inside a collection was declared as a map.
            Type::Map(element)
                if style.has_records
                    && stem.len() > 1
                    && matches!(**element, Type::String | Type::Dynamic) =>
            {
                record()
            }
            Type::String | Type::Dynamic => stem.into(),
            Type::List(element) | Type::Set(element) => {
                json!([inner(element, "b"), inner(element, "a")])
            }
            Type::Map(element) => json!({ "one": inner(element, "b"), "two": inner(element, "a") }),
            Type::Tuple(elements) => elements
                .iter()
                .zip(0..)
                .map(|(ty, at): (_, usize)| inner(ty, &at.to_string()))
                .collect(),
            Type::Object(fields) => {
                let field = |(name, ty): (&Rc<str>, &Type)| {
                    let path = [path, &[&**name]].concat();
                    let is_wanted = style.is_full || !constraint.is_optional(&path);
                    is_wanted.then(|| {
                        (
                            name.to_string(),
                            self.of_type(ty, &format!("{stem}-{name}"), &path, constraint, style),
                        )
                    })
                };
                fields.iter().filter_map(field).collect()
            }
        }
    }
}

pub fn value(json: &Json) -> Value {
    match json {
        Json::Null => Value::null(),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => Number::from(number.as_i64().unwrap_or_default()).into(),
        Json::String(text) => Value::string(text),
        Json::Array(elements) => Value::tuple(elements.iter().map(value)),
        Json::Object(fields) => {
            Value::object(fields.iter().map(|(name, field)| (name.as_str().into(), value(field))))
        }
    }
}

/// As lines of a tfvars file, each cut to fit a screen.
pub fn assignments(samples: &BTreeMap<&str, Json>) -> String {
    const WIDTH: usize = 90;
    let line = |(name, json): (&&str, &Json)| {
        let line = visible(&format!("{name} = {json}"));
        let end = line.floor_char_boundary(WIDTH);
        format!("{}{}\n", &line[..end], if end < line.len() { "..." } else { "" })
    };
    let mut samples = Vec::from_iter(samples);
    samples.sort_by_key(|(_, json)| !(json.is_array() || json.is_object()));
    samples.into_iter().take(LINES).map(line).collect()
}

/// Only what decides keys matters: `for_each`, `count` and local values.
fn guess_in(body: &Body, guesses: &mut BTreeSet<String>) {
    let deciding = body
        .attributes
        .iter()
        .filter(|attribute| ["for_each", "count", "value"].contains(&&*attribute.name.text));
    for attribute in deciding {
        attribute
            .value
            .walk(&mut |expr: &Expr| guesses.extend(attribute_read(expr).map(str::to_owned)));
    }
}

pub(super) fn attribute_read(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Call(call) if call.name.text == "lookup" && call.arguments.len() == 2 => {
            call.arguments[1].as_str()
        }
        ExprKind::Access(access) => {
            let is_a_reference = matches!(&access.base.kind, ExprKind::Variable(name)
                if ["var", "local", "module", "data", "count", "path"].contains(&&**name));
            match &access.steps.last().filter(|_| !is_a_reference || access.steps.len() > 1)?.kind {
                StepKind::Attribute(name) => Some(name),
                StepKind::Index(key) => key.as_str(),
                _ => None,
            }
        }
        _ => None,
    }
}
