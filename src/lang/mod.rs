//! Terraform code: its syntax, loading, evaluation and edits.

pub mod edit;
pub mod eval;
pub mod load;
pub mod syntax;
