//! The flags that all commands which evaluate code share.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::base::failure::Failure;
use crate::base::words::{by_number, listed_quoted, shown, visible};
use crate::host::terminal::note;
use crate::lang::eval::inputs::{self, Assignment};
use crate::lang::eval::{self, Inputs};
use crate::lang::load::{Configuration, Dialect, Files, Overrides};
use crate::report::{Flag, Invocation};

#[derive(clap::Args)]
#[group(id = "evaluation")]
pub struct Arguments {
    #[command(flatten)]
    assignments: Assignments,
    /// Treat the folder as a root module, even with no backend, provider, lock file or state
    #[arg(long)]
    root: bool,
}

impl Arguments {
    pub fn load(
        &self,
        files: Arc<dyn Files>,
        folder: &Path,
        cli: Option<&Path>,
    ) -> Result<Configuration, Failure> {
        let dialect = cli.and_then(Dialect::of_program);
        eval::load(files, folder, Overrides { dialect, is_root: self.root }, &self.assignments.0)
    }

    pub fn inputs(&self, configuration: &Configuration) -> Result<Inputs, Failure> {
        inputs::read(configuration, &self.assignments.0)
    }

    /// These flags, for advice that repeats them.
    pub fn invocation(&self, folder: &Path, cli: Option<&Path>) -> Invocation {
        let values = self.assignments.0.iter().filter_map(|assignment| match assignment {
            Assignment::Variable(pair) => Some(Flag::Var(pair.split_once('=')?.0.to_owned())),
            Assignment::File(path) => Some(Flag::VarFile(shown(path))),
        });
        let cli = cli.map(|program| Flag::Cli(program.to_string_lossy().into_owned()));
        let flags = values.chain(self.root.then_some(Flag::Root)).chain(cli).collect();
        Invocation { folder: shown(folder), flags }
    }

    /// The same values for `terraform plan`, which may run in another folder.
    pub fn cli_arguments(&self) -> io::Result<Vec<OsString>> {
        let flags = self.assignments.0.iter().map(|assignment| match assignment {
            Assignment::Variable(pair) => Ok(["-var".into(), pair.into()]),
            Assignment::File(path) => Ok(["-var-file".into(), std::path::absolute(path)?.into()]),
        });
        Ok(flags.collect::<io::Result<Vec<[OsString; 2]>>>()?.concat())
    }

    /// Fails on a `--var` that none of the configurations declares, and warns of such a value in a file.
    pub fn check_declared(&self, configurations: &[&Configuration]) -> Result<(), Failure> {
        inputs::check_declared(configurations, &self.assignments.0)?;
        for (file, names) in inputs::undeclared(configurations, &self.assignments.0)? {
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

/// The later of `--var` and `--var-file` wins, and clap's derive forgets their order.
struct Assignments(Vec<Assignment>);

impl clap::Args for Assignments {
    fn augment_args(command: Command) -> Command {
        let repeated = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Append);
        let variable = repeated("var").value_name("NAME=VALUE").help("Set a variable");
        let file = repeated("var-file").value_name("FILE").help("Set variables from a tfvars file");
        command.arg(variable).arg(file.value_parser(value_parser!(PathBuf)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Assignments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let variables = matches.get_many("var").into_iter().flatten().cloned();
        let files = matches.get_many("var-file").into_iter().flatten().cloned();
        let mut placed: Vec<_> = places("var").zip(variables.map(Assignment::Variable)).collect();
        placed.extend(places("var-file").zip(files.map(Assignment::File)));
        placed.sort_by_key(|(place, _)| *place);
        Ok(Self(placed.into_iter().map(|(_, assignment)| assignment).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
