//! The flags that all commands which evaluate code share.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use crate::lang::eval::inputs::Assignment;
use crate::run::code::Reading;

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
    pub fn reading(&self, cli: &Option<PathBuf>) -> Reading {
        Reading {
            assignments: self.assignments.0.clone(),
            root: self.root,
            cli: cli.clone(),
            ..Reading::default()
        }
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
