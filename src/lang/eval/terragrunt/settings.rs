//! What a unit's files say, and how an included one merges with its child.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::base::words::quoted;
use crate::lang::eval::{Data, Fields, Symbol, Term, Type, Value};
use crate::lang::load::Files;

#[derive(Clone, Default)]
pub struct Settings {
    pub source: Option<Value>,
    pub inputs: Option<Value>,
    /// By their labels: each has `path`, `contents` and the like.
    pub generate: Fields,
    pub remote_state: Option<Value>,
    /// The arguments of each `dependency`, by its label.
    pub dependencies: Fields,
    /// With their labels, in their order.
    pub(super) extra_arguments: Vec<(String, Fields)>,
    /// By their names: each has a `value`.
    pub(super) features: Fields,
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
        let mut extra_arguments = parent.extra_arguments;
        for extra in self.extra_arguments {
            match extra_arguments.iter_mut().find(|(label, _)| *label == extra.0) {
                Some(replaced) => *replaced = extra,
                None => extra_arguments.push(extra),
            }
        }
        Self {
            source: self.source.or(parent.source),
            inputs,
            generate: parent.generate.into_iter().chain(self.generate).collect(),
            remote_state: self.remote_state.or(parent.remote_state),
            extra_arguments,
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
        if let Some(exported) = self.exported(name) {
            return Some(exported.clone());
        }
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

    /// In words, what differs from the old settings in a part that only a run can tell.
    pub fn unknown_changes<'a>(
        &self,
        old: &Self,
        variables: impl Iterator<Item = &'a str>,
    ) -> Vec<String> {
        let differs = |sides: [Option<Value>; 2]| {
            let [old, new] = sides.map(|side| side.iter().flat_map(symbols_in).collect::<Vec<_>>());
            old != new
        };
        let labels = BTreeSet::from_iter(old.generate.keys().chain(self.generate.keys()));
        let blocks = labels
            .into_iter()
            .filter(|label| differs([old, self].map(|side| side.generate.get(*label).cloned())))
            .map(|label| format!("the generate block {}", quoted(label)));
        let inputs = variables
            .filter(|name| differs([old, self].map(|side| side.input(name))))
            .map(|name| format!("the input {}", quoted(name)));
        let extra = differs([old, self].map(|side| Some(side.extra_values())));
        inputs.chain(blocks).chain(extra.then(|| "extra_arguments".to_owned())).collect()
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
            Some((
                text("path")?.trim_start_matches("./"),
                (text("contents")?, text("if_exists") == Some("skip")),
            ))
        });
        files.collect()
    }
}

fn symbols_in(value: &Value) -> Vec<Term> {
    match value.as_symbol() {
        Some(symbol) => vec![symbol.term.clone()],
        None => value.children().flat_map(symbols_in).collect(),
    }
}

/// Maps merge so many levels down. Below the first, lists join too.
pub(super) fn merged(parent: &Value, child: &Value, levels: usize) -> Value {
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
