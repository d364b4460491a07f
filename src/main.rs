//! One program: the provider when Terraform or OpenTofu starts it, else a command line.

mod address;
mod cli;
mod identity;
mod instances;
mod keys;
mod lint;
mod pattern;
mod plan;
mod plugin;
mod protect;
mod provider;
mod report;
mod stateful;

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
        eprintln!("error: {error:#}");
        ExitCode::from(FAILED)
    })
}
