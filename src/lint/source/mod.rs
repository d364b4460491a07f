//! From a module's files to one syntax tree. The only part of `lint` that reads the disk.

mod file;
mod json;
mod lower;
mod module;
mod native;
mod prepare;
mod syntax;

pub use file::{NO_FILES, SourceFile, is_terraform_file};
pub use module::{Definition, Kind, Module};
pub use syntax::{Attribute, BinaryOperator, Expr, ExprKind, ForExpr, Root, Span, Step, StepKind};

/// A syntax error at a byte of its file.
#[derive(Debug)]
struct SyntaxError {
    offset: usize,
    cause: String,
}

/// What one file declares.
struct Parsed {
    definitions: Vec<Definition>,
    ignores: Vec<IgnoreComment>,
}

/// A `guard:ignore` comment: its text after that word, and the bytes that it speaks for.
struct IgnoreComment {
    offset: usize,
    text: String,
    covers: std::ops::Range<usize>,
}

/// The text after the marker, if this is the inside of a `guard:ignore` comment.
fn ignore_directive(comment: &str) -> Option<&str> {
    comment.trim_start_matches(['#', '/', '*', ' ', '\t']).strip_prefix("guard:ignore")
}
