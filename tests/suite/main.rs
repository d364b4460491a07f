//! Tests of the built program. Those under `real_cli` run on each CLI. Those in a module named
//! `tools`, at any depth, need a CLI or another downloaded tool and run once. The rest are quick.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(unix)]
mod action;
mod causes;
mod check;
mod check_input;
mod conventions;
mod diff;
mod findings;
mod golden;
mod instances;
mod layers;
mod lint;
mod located;
mod many_plans;
mod migrate;
mod migrate_idioms;
#[cfg(unix)]
mod process;
#[cfg(target_os = "linux")]
mod progress;
mod real_cli;
mod reference;
#[cfg(unix)]
mod repository;
mod support;
mod tools;
mod verdicts;
