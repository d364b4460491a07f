//! What a unit's files say, and how an included one merges with its child.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::lang::eval::{Data, Fields, Symbol, Type, Value};
use crate::lang::load::Files;

#[derive(Clone, Default)]
pub struct Settings {
    pub source: Option<Value>,
    pub inputs: Option<Value>,
    /// By their labels: each has `path`, `contents` and the like.
    pub generate: Fields,
    pub remote_state: Option<Value>,
    /// From `extra_arguments`, each with whether it must exist.
    pub var_files: Vec<(PathBuf, bool)>,
    /// The arguments of each `dependency`, by its label.
    pub dependencies: Fields,
    pub included: Vec<PathBuf>,
    /// What it was read from.
    pub place: Option<(Arc<dyn Files>, PathBuf)>,
    pub(super) locals: Fields,
}

impl Settings {
    pub(super) fn over(self, parent: Self, is_deep: bool) -> Self {
        let inputs = match (parent.inputs, self.inputs) {
            (Some(parent), Some(child)) => {
                Some(merged(&parent, &child, if is_deep { usize::MAX } else { 1 }))
            }
            (parent, child) => child.or(parent),
        };
        Self {
            source: self.source.or(parent.source),
            inputs,
            generate: parent.generate.into_iter().chain(self.generate).collect(),
            remote_state: self.remote_state.or(parent.remote_state),
            var_files: [parent.var_files, self.var_files].concat(),
            ..self
        }
    }

    /// As `read_terragrunt_config` and an exposed include give it.
    pub(super) fn as_value(&self) -> Value {
        let source =
            Value::object([("source".into(), self.source.clone().unwrap_or_else(Value::null))]);
        let [inputs, remote_state] = [&self.inputs, &self.remote_state]
            .map(|value| value.clone().unwrap_or_else(Value::null));
        let fields = [
            ("locals", Value::object(self.locals.clone())),
            ("generate", Value::object(self.generate.clone())),
            ("inputs", inputs),
            ("remote_state", remote_state),
            ("terraform", source),
        ];
        Value::object(fields.map(|(name, value)| (name.into(), value)))
    }

    /// What it passes for a variable, if anything.
    pub fn input(&self, name: &str) -> Option<Value> {
        let inputs = self.inputs.as_ref()?;
        let Some(unknown) = inputs.as_symbol() else {
            return inputs.fields()?.get(name).cloned();
        };
        Some(
            unknown
                .likely
                .as_ref()
                .and_then(|fields| fields.get(name).cloned())
                .unwrap_or_else(|| unknown.attribute(name).into()),
        )
    }

    /// By their names, those whose text is known. Each says whether it gives way to a file that exists.
    pub fn generated(&self) -> BTreeMap<&str, (&str, bool)> {
        let blocks = self
            .generate
            .values()
            .filter_map(Value::fields)
            .filter(|block| block.get("disable").and_then(Value::as_bool) != Some(true));
        let files = blocks.filter_map(|block| {
            let text = |name: &str| block.get(name)?.as_str();
            Some((text("path")?, (text("contents")?, text("if_exists") == Some("skip"))))
        });
        files.collect()
    }
}

/// Maps merge so many levels down. Below the first, lists join too.
fn merged(parent: &Value, child: &Value, levels: usize) -> Value {
    match (&parent.data, &child.data) {
        _ if levels == 0 => child.clone(),
        (Data::Map(_, ours) | Data::Object(ours), Data::Map(_, theirs) | Data::Object(theirs)) => {
            let own = theirs.iter().map(|(name, value)| {
                (
                    name.clone(),
                    ours.get(name)
                        .map_or_else(|| value.clone(), |old| merged(old, value, levels - 1)),
                )
            });
            Value::object(Fields::clone(ours).into_iter().chain(own))
        }
        (Data::Symbol(_), Data::Bool(_) | Data::Number(_) | Data::String(_)) => child.clone(),
        (Data::Symbol(_), _)
        | (
            Data::Map(..) | Data::Object(_) | Data::List(..) | Data::Set(..) | Data::Tuple(_),
            Data::Symbol(_),
        ) => Symbol::derived("merge", &[parent.clone(), child.clone()], Type::Dynamic),
        _ => match parent.elements().zip(child.elements()) {
            Some((ours, theirs)) => Value::tuple(ours.iter().chain(theirs).cloned()),
            None => child.clone(),
        },
    }
}
