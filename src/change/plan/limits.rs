//! How deep and how large a plan may be.

/// serde_json's own limit is a little above this.
pub const MAX_DEPTH: usize = 120;

pub const MAX_VALUE_BYTES: usize = 256 << 20;
