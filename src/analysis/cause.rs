//! Where the chain behind a replacement starts.

use serde::Serialize;

use crate::base::address::Address;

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
