//! Tests that need a CLI or another downloaded tool, and that run once, not on each CLI.

mod aws;
#[cfg(unix)]
mod consul;
#[cfg(unix)]
mod packaging;
mod reading;
