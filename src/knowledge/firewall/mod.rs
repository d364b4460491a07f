//! What firewall resources open to the world.

mod layout;
mod notation;
mod types;

use std::ops::RangeInclusive;

pub use types::layout_of;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Opening {
    pub source: Sender,
    pub protocol: &'static str,
    /// `None` while they are unknown.
    pub ports: Option<RangeInclusive<u16>>,
    /// The ports come from a sensitive value.
    pub is_sensitive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sender {
    AnyIpv4,
    AnyIpv6,
    Unknown,
}

impl Opening {
    pub fn is_certain(&self) -> bool {
        self.source != Sender::Unknown && self.ports.is_some()
    }
}
