//! Why an input cannot be judged. No message quotes the input, which may hold secrets.

use std::{fmt, io};

use serde_json::error::Category;

use super::limits::{MAX_DEPTH, MAX_VALUE_BYTES};
use crate::base::address::Address;
use crate::base::words::quoted;

const RIGHT_COMMANDS: &str = "Run `terraform plan -out=tfplan`, then pass tfplan, or the output of `terraform show -json tfplan`.";

#[derive(Debug)]
pub struct Fault {
    pub cause: Problem,
    pub position: Option<Position>,
}

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug)]
pub enum Problem {
    Io(io::Error),
    Empty,
    Cut,
    /// Not JSON, and why.
    Syntax(String),
    /// JSON, but not as a plan has it, and why.
    Layout(String),
    NotUtf8,
    BehindText,
    /// The file that HCP Terraform saves in place of a plan.
    Bookmark,
    MissingChange(Address),
    TextOutput,
    NotJson,
    UnmarkedUtf16,
    EventStream,
    State,
    Encrypted,
    NotAPlan,
    SeveralDocuments,
    FormatVersion(String),
    Action {
        address: String,
        actions: String,
    },
    TooDeep,
    TooLarge,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    pub fn after(self, text: &[u8]) -> Self {
        let (column, last_line) = match memchr::memrchr(b'\n', text) {
            Some(end) => (1, &text[end + 1..]),
            None => (self.column, text),
        };
        let characters = if last_line.is_ascii() {
            last_line.len()
        } else {
            last_line.iter().filter(|&byte| !(0x80..0xc0).contains(byte)).count()
        };
        let lines = memchr::memchr_iter(b'\n', &text[..text.len() - last_line.len()]).count();
        Self { line: self.line + lines, column: column + characters }
    }
}

/// The index in `json` of the byte that an error points to.
pub fn offset_of(error: &serde_json::Error, json: &[u8]) -> usize {
    let earlier_break = error.line().checked_sub(2);
    let earlier_break = earlier_break.and_then(|nth| memchr::memchr_iter(b'\n', json).nth(nth));
    (earlier_break.map_or(0, |at| at + 1) + error.column()).saturating_sub(1).min(json.len())
}

impl Problem {
    pub fn at(self, position: Position) -> Fault {
        Fault { cause: self, position: Some(position) }
    }
}

impl From<Problem> for Fault {
    fn from(cause: Problem) -> Self {
        Self { cause, position: None }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Problem::Io(error).into()
    }
}

impl From<&serde_json::Error> for Problem {
    fn from(error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let reason = message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0).to_owned();
        let names_our_field =
            reason.starts_with("missing field") || reason.starts_with("duplicate field");
        match error.classify() {
            Category::Eof => Self::Cut,
            Category::Syntax if reason.starts_with("recursion limit") => Self::TooDeep,
            Category::Syntax => Self::Syntax(reason),
            _ if names_our_field => Self::Layout(reason),
            // serde's other messages quote the value.
            _ => Self::Layout("a value has the wrong type".to_owned()),
        }
    }
}

impl std::error::Error for Fault {}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UPGRADE: &str = "which this release of guard does not know. Upgrade guard.";
        let cause = match &self.cause {
            Problem::Io(error) => return error.fmt(f),
            Problem::FormatVersion(version) => {
                return write!(f, "the plan has format version {}, {UPGRADE}", quoted(version));
            }
            Problem::Action { address, actions } => {
                return write!(f, "{address} has the action {}, {UPGRADE}", quoted(actions));
            }
            Problem::TooDeep => {
                return write!(
                    f,
                    "it nests more than {MAX_DEPTH} levels deep, which is guard's limit."
                );
            }
            Problem::TooLarge => {
                return write!(
                    f,
                    "one entry is larger than {} MiB, which is guard's limit.",
                    MAX_VALUE_BYTES >> 20
                );
            }
            Problem::Empty => "it is empty",
            Problem::Cut => "the JSON is cut off before its end",
            Problem::Syntax(reason) => &format!("the JSON is damaged: {reason}"),
            Problem::Layout(reason) => &format!("the plan is damaged: {reason}"),
            Problem::NotUtf8 => "the JSON is not valid UTF-8",
            Problem::BehindText => {
                "this line holds part of a plan, but does not start with the plan's first brace"
            }
            Problem::Bookmark => {
                "this points to a plan in HCP Terraform, which only `terraform show -json` can fetch"
            }
            Problem::MissingChange(address) => &format!(
                "the plan is not whole: it holds {address}, but `resource_changes` has no entry for it"
            ),
            Problem::TextOutput => "this is a plan's text output, not its JSON",
            Problem::NotJson => "this is text or other data, and no line of it starts a JSON plan",
            Problem::UnmarkedUtf16 => {
                "this looks like UTF-16 with no byte order mark, or UTF-32; save it as UTF-8"
            }
            Problem::EventStream => {
                "this is the event stream of `plan -json`, which holds no values"
            }
            Problem::State => "this is a state, not a plan",
            Problem::Encrypted => "this is encrypted, so only `tofu show -json` can read it",
            Problem::NotAPlan => "this JSON is not a plan",
            Problem::SeveralDocuments => {
                "it holds more than one JSON document; check each plan by itself"
            }
        };
        write!(f, "{cause}. {RIGHT_COMMANDS}")
    }
}
