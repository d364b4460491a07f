//! The values that a unit's `extra_arguments` give to a plan.

use std::path::{Path, PathBuf};

use super::Settings;
use crate::base::paths::normalized;
use crate::lang::eval::inputs::Assignment;
use crate::lang::eval::{Fields, Value};
use crate::lang::load::Configuration;

impl Settings {
    fn extras_of_a_plan(&self) -> impl DoubleEndedIterator<Item = &Fields> {
        self.extra_arguments.iter().map(|(_, extra)| extra).filter(|extra| {
            let commands = extra.get("commands").and_then(Value::elements);
            commands.is_none_or(|all| all.iter().any(|one| one.as_str() == Some("plan")))
        })
    }

    /// In the order of the command line. A relative path starts in the working folder.
    pub fn assignments(&self, working: &Configuration) -> Vec<Assignment> {
        let exists = |path: &PathBuf| working.files.read(path).is_ok();
        let find = |path: &str| {
            let own = self.place.as_ref().map_or(Path::new(""), |(_, folder)| folder);
            let [first, second] =
                [&*working.root.module.folder, own].map(|start| normalized(&start.join(path)));
            if exists(&first) { first } else { second }
        };
        let mut all = Vec::new();
        for extra in self.extras_of_a_plan() {
            let list = |name: &str| extra.get(name).and_then(Value::elements).unwrap_or_default();
            let mut words = list("arguments").iter().map(Value::as_str);
            while let Some(word) = words.next() {
                let word = word.unwrap_or_default().trim_start_matches('-');
                let (flag, value) = match word.split_once('=') {
                    Some((flag, value)) => (flag, Some(value)),
                    None if ["var", "var-file"].contains(&word) => (word, words.next().flatten()),
                    None => continue,
                };
                all.extend(value.and_then(|value| match flag {
                    "var" => Some(Assignment::Variable(value.to_owned())),
                    "var-file" => Some(Assignment::Found(find(value))),
                    _ => None,
                }));
            }
            let files = |name: &str| list(name).iter().filter_map(Value::as_str).map(find);
            let files =
                files("required_var_files").chain(files("optional_var_files").filter(exists));
            all.extend(files.map(Assignment::Found));
        }
        all
    }

    /// From `env_vars`, which win over `inputs`.
    pub(super) fn exported(&self, variable: &str) -> Option<&Value> {
        let name = format!("TF_VAR_{variable}");
        self.extras_of_a_plan().rev().find_map(|extra| extra.get("env_vars")?.fields()?.get(&*name))
    }

    /// Those that may give values.
    pub fn extra_values(&self) -> Value {
        let names = ["arguments", "required_var_files", "optional_var_files"];
        let values = self.extras_of_a_plan().flat_map(|extra| names.map(|name| extra.get(name)));
        Value::tuple(values.flatten().cloned())
    }
}
