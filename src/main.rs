//! One program: the provider when Terraform or OpenTofu starts it, else a command line.

// The print macros panic on a closed or full stream.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod address;
mod changes;
mod cli;
mod config;
mod diff;
mod eval;
mod identity;
mod instances;
mod keys;
mod lint;
mod migrate;
mod pattern;
mod plan;
mod plugin;
mod protect;
mod provider;
mod report;
mod snapshot;
mod state_mv;
mod stateful;
mod syntax;

use std::process::ExitCode;

/// `check` and `lint` make millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit code for "could not judge" and for any other failure.
const FAILED: u8 = 2;

fn main() -> ExitCode {
    let result = if plugin::started_by_cli() && std::env::args_os().len() == 1 {
        plugin::serve(provider::guard()).map(|()| ExitCode::SUCCESS)
    } else {
        cli::run()
    };
    result.unwrap_or_else(|error| {
        cli::note(format!("error: {error:#}"));
        ExitCode::from(FAILED)
    })
}
