//! Why an input cannot be judged. No message quotes the input, which may hold secrets.

use std::{fmt, io};

use super::cursor::{MAX_DEPTH, MAX_VALUE_BYTES};
use crate::report::words::quoted;

const RIGHT_COMMANDS: &str = "Run `terraform plan -out=tfplan`, then pass tfplan, or the output of `terraform show -json tfplan`.";

#[derive(Debug)]
pub enum Fault {
    Io(io::Error),
    Empty,
    Cut,
    Malformed,
    TextOutput,
    NotJson,
    UnmarkedUtf16,
    EventStream,
    State,
    Encrypted,
    NotAPlan,
    SeveralDocuments,
    FormatVersion(String),
    Action { address: String, actions: String },
    TooDeep,
    TooLarge,
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(_: serde_json::Error) -> Self {
        Self::Malformed
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UPGRADE: &str = "which this release of guard does not know. Upgrade guard.";
        let cause = match self {
            Self::Io(error) => return error.fmt(f),
            Self::FormatVersion(version) => {
                return write!(f, "the plan has format version {}, {UPGRADE}", quoted(version));
            }
            Self::Action { address, actions } => {
                return write!(f, "{address} has the action {}, {UPGRADE}", quoted(actions));
            }
            Self::TooDeep => {
                return write!(
                    f,
                    "it nests more than {MAX_DEPTH} levels deep, which is guard's limit."
                );
            }
            Self::TooLarge => {
                return write!(
                    f,
                    "one entry is larger than {} MiB, which is guard's limit.",
                    MAX_VALUE_BYTES >> 20
                );
            }
            Self::Empty => "it is empty",
            Self::Cut => "the JSON is cut off before its end",
            Self::Malformed => "the JSON is damaged, or is not laid out as a plan",
            Self::TextOutput => "this is a plan's text output, not its JSON",
            Self::NotJson => "this is text or other data, and no line of it starts a JSON plan",
            Self::UnmarkedUtf16 => {
                "this looks like UTF-16 with no byte order mark, or UTF-32; save it as UTF-8"
            }
            Self::EventStream => "this is the event stream of `plan -json`, which holds no values",
            Self::State => "this is a state, not a plan",
            Self::Encrypted => "this is encrypted, so only `tofu show -json` can read it",
            Self::NotAPlan => "this JSON is not a plan",
            Self::SeveralDocuments => {
                "it holds more than one JSON document; check each plan by itself"
            }
        };
        write!(f, "{cause}. {RIGHT_COMMANDS}")
    }
}
