//! Tests of the built program. Those under `real_cli` drive Terraform or OpenTofu.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[cfg(unix)]
mod action;
mod aws;
mod causes;
mod check;
mod check_input;
#[cfg(unix)]
mod consul;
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
mod packaging;
#[cfg(unix)]
mod process;
mod real_cli;
mod reference;
#[cfg(unix)]
mod repository;
mod support;
mod verdicts;
