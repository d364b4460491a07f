//! `.tf`, `.tf.json` and tfvars files as one tree, with a span on every name.

mod tree;

pub use tree::*;
