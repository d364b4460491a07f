//! Reads a module with the values that a command was given.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::failure::Failure;
use crate::base::words::{by_number, listed_quoted, shown, visible};
use crate::host::getter::Getter;
use crate::host::terminal::note;
use crate::lang::eval::inputs::{self, Assignment};
use crate::lang::eval::{self, Inputs};
use crate::lang::load::{Configuration, Dialect, Files, Overrides};
use crate::report::{Flag, Invocation};

#[derive(Clone, Default)]
pub struct Reading {
    pub assignments: Vec<Assignment>,
    /// The folder is a root module, whatever it looks like.
    pub root: bool,
    pub cli: Option<PathBuf>,
    /// A folder's own code is not read without the Terragrunt file beside it.
    pub is_strict: bool,
    /// With `--get`.
    pub getter: Option<Arc<Getter>>,
    /// What is known of other roots' outputs.
    pub states: Option<Arc<dyn eval::States>>,
}

impl Reading {
    pub fn load(&self, files: Arc<dyn Files>, folder: &Path) -> Result<Configuration, Failure> {
        let dialect = self.cli.as_deref().and_then(Dialect::of_program);
        eval::load(files, folder, Overrides { dialect, is_root: self.root }, &self.assignments)
    }

    /// The same with these files loaded first.
    pub fn with_files(&self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        let found = files.into_iter().map(Assignment::Found);
        Self {
            assignments: found.chain(self.assignments.iter().cloned()).collect(),
            ..self.clone()
        }
    }

    pub fn inputs(&self, configuration: &Configuration) -> Result<Inputs, Failure> {
        Ok(Inputs {
            states: self.states.clone(),
            ..inputs::read(configuration, &self.assignments)?
        })
    }

    /// These flags, for advice that repeats them.
    pub fn invocation(&self, folder: &Path) -> Invocation {
        let values = self.assignments.iter().filter_map(|assignment| match assignment {
            Assignment::Variable(pair) => Some(Flag::Var(pair.split_once('=')?.0.to_owned())),
            Assignment::File(path) | Assignment::Found(path) => Some(Flag::VarFile(shown(path))),
        });
        let cli =
            self.cli.as_ref().map(|program| Flag::Cli(program.to_string_lossy().into_owned()));
        let flags = values.chain(self.root.then_some(Flag::Root)).chain(cli).collect();
        Invocation { folder: shown(folder), flags }
    }

    /// The same values for `terraform plan`, which may run in another folder.
    pub fn cli_arguments(&self) -> io::Result<Vec<String>> {
        let flags = self.assignments.iter().map(|assignment| match assignment {
            Assignment::Variable(pair) => Ok(format!("-var={pair}")),
            Assignment::File(path) | Assignment::Found(path) => {
                Ok(format!("-var-file={}", std::path::absolute(path)?.display()))
            }
        });
        flags.collect()
    }

    /// Fails on a `--var` that none of the configurations declares, and warns of such a value in a file.
    pub fn check_declared(&self, configurations: &[&Configuration]) -> Result<(), Failure> {
        inputs::check_declared(configurations, &self.assignments)?;
        for (file, names) in inputs::undeclared(configurations, &self.assignments)? {
            note(format!(
                "warning: {} sets {}, which the module does not declare, so {} not used",
                visible(&file),
                listed_quoted(names.iter().map(String::as_str)),
                by_number(names.len(), "that value is", "those values are"),
            ));
        }
        Ok(())
    }
}
