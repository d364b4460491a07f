//! Terraform code: its syntax, loading, evaluation and edits, and the CLIs' arguments.

pub mod command_line;
pub mod edit;
pub mod eval;
pub mod load;
pub mod syntax;
