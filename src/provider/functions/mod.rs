//! Provider functions. Each returns unknown exactly where its answer depends on an unknown,
//! because Terraform would keep a wrong known answer without complaint.

mod arguments;
mod key_by;
mod keys_diff;
mod keys_match;
mod strict_set;

use crate::plugin::Function;

pub fn all() -> Vec<Function> {
    vec![key_by::function(), keys_diff::function(), keys_match::function(), strict_set::function()]
}
