//! One way from a cause to a replaced object.

use serde::Serialize;

use crate::base::address::Address;

/// Past these, a chain keeps its start and its last step.
const MOST_STEPS: usize = 8;

/// Where a chain starts, for programs to read.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cause {
    pub kind: CauseKind,
    pub address: Address,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    Value,
    DeferredRead,
    UnstableFunction,
    Trigger,
    Drift,
    Import,
    Tainted,
    Requested,
    Unknown,
}

#[derive(Clone)]
pub struct Chain {
    pub address: Address,
    pub attribute: Option<String>,
    pub start: Start,
    /// Each is a thing, and what becomes of it.
    pub steps: Vec<[String; 2]>,
    /// It passes through an argument that exists to force a replacement.
    pub is_meant: bool,
}

#[derive(Clone)]
pub enum Start {
    /// With the variables, local values and data sources that the value is made from.
    Value(Vec<String>),
    New,
    Read(Hold),
    Function,
    Trigger {
        is_an_update: bool,
    },
    /// With the line that writes the real value, if that may be shown.
    Drift(Option<String>),
    Import(Option<String>),
    Tainted,
    Requested,
    Unknown,
}

/// What keeps a data source from being read.
#[derive(Clone, Default)]
pub struct Hold {
    /// The block whose `depends_on` does it.
    pub waiting: Option<String>,
    pub pending: Option<Address>,
    /// Its answer may well be another.
    pub reads_something_new: bool,
}

impl Chain {
    pub fn at(address: &Address, attribute: Option<&str>, start: Start) -> Self {
        Self {
            address: address.clone(),
            attribute: attribute.map(str::to_owned),
            start,
            steps: Vec::new(),
            is_meant: false,
        }
    }

    pub fn then(mut self, thing: impl ToString, fate: impl Into<String>) -> Self {
        if self.steps.len() >= MOST_STEPS {
            self.steps.truncate(MOST_STEPS - 2);
            self.steps.push(["...".to_owned(), String::new()]);
        }
        self.steps.push([thing.to_string(), fate.into()]);
        self
    }

    pub fn cause(&self) -> Cause {
        let kind = match self.start {
            Start::Value(_) | Start::New => CauseKind::Value,
            Start::Read(_) => CauseKind::DeferredRead,
            Start::Function => CauseKind::UnstableFunction,
            Start::Trigger { .. } => CauseKind::Trigger,
            Start::Drift(_) => CauseKind::Drift,
            Start::Import(_) => CauseKind::Import,
            Start::Tainted => CauseKind::Tainted,
            Start::Requested => CauseKind::Requested,
            Start::Unknown => CauseKind::Unknown,
        };
        Cause { kind, address: self.address.clone(), attribute: self.attribute.clone() }
    }
}
