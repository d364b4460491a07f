//! What a provider consists of: schemas and plain functions. `S` is its settings.

use super::{Diagnostic, Object, Type, Value};

/// A text under this name among a resource's outputs is stored where no plan shows it, and comes
/// back in the prior object.
pub const PRIVATE: &str = "";

pub struct Provider<S> {
    pub schema: Schema,
    /// Also serves as validation, so it must accept unknown values.
    pub configure: fn(&Object) -> Result<S, Diagnostic>,
    /// Called for each resource block while the CLI validates, before it plans anything.
    pub before_planning: fn(type_name: &str) -> Vec<Diagnostic>,
    pub resources: Vec<Resource<S>>,
    pub data_sources: Vec<DataSource<S>>,
    pub functions: Vec<Function>,
}

/// A resource that lives in state alone, so applying it stores what was planned.
pub struct Resource<S> {
    pub name: &'static str,
    pub schema: Schema,
    /// Entry `n` turns stored JSON of schema version `n` into that of `n + 1`.
    /// The current version is their number.
    pub migrations: &'static [fn(&str) -> anyhow::Result<String>],
    pub validate: fn(config: &Object) -> Result<(), Diagnostic>,
    /// The outputs to overwrite when state is refreshed, or nothing if the object is gone.
    pub refresh: fn() -> Option<Object>,
    pub plan: fn(&S, prior: Option<&Object>, config: &Object) -> Result<Evaluation, Diagnostic>,
    pub plan_removal: fn(&S, prior: &Object) -> Result<Vec<Diagnostic>, Diagnostic>,
}

pub struct DataSource<S> {
    pub name: &'static str,
    pub schema: Schema,
    pub validate: fn(config: &Object) -> Result<(), Diagnostic>,
    pub read: fn(&S, config: &Object) -> Result<Evaluation, Diagnostic>,
}

/// The result of a plan or a read. An output that is left out is unknown.
pub struct Evaluation {
    pub outputs: Object,
    pub diagnostics: Vec<Diagnostic>,
}

/// Its arguments may hold unknown and null values at any depth.
pub struct Function {
    pub name: &'static str,
    pub summary: &'static str,
    pub description: &'static str,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    /// Gets exactly one value for each parameter.
    pub call: fn(&[Value]) -> Result<Value, ArgumentError>,
}

pub struct Parameter {
    pub name: &'static str,
    pub ty: Type,
    pub description: &'static str,
}

pub struct ArgumentError {
    pub position: usize,
    pub text: String,
}

/// Descriptions are Markdown.
pub struct Schema {
    pub description: &'static str,
    pub attributes: Vec<Attribute>,
}

pub struct Attribute {
    pub(super) name: &'static str,
    pub(super) ty: Type,
    pub(super) role: Role,
    pub(super) description: &'static str,
    pub(super) is_hidden: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Required,
    Optional,
    Output,
}

impl Attribute {
    pub fn required(name: &'static str, ty: Type, description: &'static str) -> Self {
        Self { name, ty, role: Role::Required, description, is_hidden: false }
    }

    /// A plan then shows one line for it, however much of it changes.
    pub fn hidden(self) -> Self {
        Self { is_hidden: true, ..self }
    }

    pub fn optional(name: &'static str, ty: Type, description: &'static str) -> Self {
        Self { name, ty, role: Role::Optional, description, is_hidden: false }
    }

    pub fn output(name: &'static str, ty: Type, description: &'static str) -> Self {
        Self { name, ty, role: Role::Output, description, is_hidden: false }
    }
}

impl Schema {
    pub(super) fn ty(&self) -> Type {
        Type::object(self.attributes.iter().map(|attribute| (attribute.name, attribute.ty.clone())))
    }

    /// The arguments of `config` together with the outputs.
    pub(super) fn complete(&self, mut config: Object, mut outputs: Object) -> Value {
        for output in self.attributes.iter().filter(|attribute| attribute.role == Role::Output) {
            let value = outputs.0.remove(output.name);
            let value = value.unwrap_or_else(|| Value::Unknown(output.ty.clone()));
            config.0.insert(output.name.to_owned(), value);
        }
        Value::Object(config)
    }
}
