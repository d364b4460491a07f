//! The inside of the program `terraform-provider-guard`. It has no public API.

#![doc(hidden)]
// The print macros panic on a closed or full stream.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod analysis;
mod base;
mod change;
mod cli;
mod finding;
mod fix;
mod host;
mod knowledge;
mod lang;
mod plugin;
mod policy;
mod provider;
mod report;
mod rules;
mod run;

use std::process::ExitCode;

/// What the fuzz targets call.
#[cfg(feature = "fuzzing")]
pub mod fuzzing {
    pub use crate::base::address::Address;
    pub use crate::change::plan::read as read_plan;
    pub use crate::lang::{command_line, eval, load, syntax};
    pub use crate::plugin::{Type, json, msgpack};
    pub use crate::run::check::judge_for_fuzzing as judge_plan;
}

/// The provider when Terraform or OpenTofu starts the program, else a command line.
pub fn main() -> ExitCode {
    if let Some(supervised) = host::supervisor::serve() {
        return supervised.unwrap_or_else(|error| {
            host::terminal::note(format!("Error: cannot run the CLI: {error}"));
            ExitCode::FAILURE
        });
    }
    if plugin::started_by_cli() && std::env::args_os().len() == 1 {
        return cli::exit_code(plugin::serve(provider::guard()).map(|()| ExitCode::SUCCESS));
    }
    cli::exit_code(cli::run())
}
