//! The resource types that hold data.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::address::Address;
use crate::pattern::Patterns;

static TYPES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("stateful.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect()
});

/// `protect` adds types, or addresses.
pub fn holds_data(address: &Address, protect: &Patterns) -> bool {
    let ty = address.resource_type();
    TYPES.contains(ty)
        || (!protect.is_empty() && (protect.cover(ty) || protect.cover(&address.to_string())))
}
