//! The flags that several commands share.

use std::path::PathBuf;

use super::output::Output;
use crate::base::address::Address;
use crate::run::fix_files::FixFiles;
use crate::run::policies::{Flags, Policies};

#[derive(clap::Args)]
pub struct Settings {
    /// The settings to use in place of every .guard.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(clap::Args)]
#[group(id = "approvals")]
pub struct Approve {
    /// Accept the finding with this fingerprint
    #[arg(long, value_name = "FINGERPRINT", value_delimiter = ',')]
    pub approve: Vec<String>,
}

// Those of `check` and `diff`.
#[derive(clap::Args)]
#[group(id = "verdict")]
pub struct Verdict {
    /// Approve the change to one instance
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    allow: Vec<Address>,
    /// Treat more resource types or addresses as holding data
    #[arg(long, value_name = "GLOB")]
    protect: Vec<String>,
    /// Leave addresses out of every rule
    #[arg(long, value_name = "GLOB")]
    ignore: Vec<String>,
    /// Fail if more than this many objects are destroyed or replaced
    #[arg(long, value_name = "N")]
    max_destroy: Option<usize>,
    /// Fail on anything but moves
    #[arg(long)]
    refactor: bool,
    #[command(flatten)]
    approvals: Approve,
    /// Write the moved blocks that can be pasted as they are to a new file; `-` is standard output
    #[arg(long, value_name = "FILE")]
    moved: Option<PathBuf>,
    /// Write a script of `state mv` commands that undoes a shift or rename with no edit to the
    /// code; `-` is standard output
    #[arg(long, value_name = "FILE")]
    state_mv: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    settings: Settings,
}

fn address(text: &str) -> Result<Address, &'static str> {
    text.parse().map_err(
        |_| r#"write an instance's address in single quotes, such as 'aws_s3_bucket.logs["eu"]'"#,
    )
}

impl Settings {
    pub fn flags(&self) -> Flags {
        Flags { config: self.config.clone(), ..Flags::default() }
    }
}

impl Verdict {
    pub fn policies(&self) -> Policies {
        Policies::new(Flags {
            allow: self.allow.clone(),
            approve: self.approvals.approve.clone(),
            protect: self.protect.clone(),
            ignore: self.ignore.clone(),
            max_destroy: self.max_destroy,
            refactor: self.refactor,
            ..self.settings.flags()
        })
    }

    pub fn fix_files(&self) -> FixFiles {
        FixFiles { moved: self.moved.clone(), state_mv: self.state_mv.clone() }
    }
}
