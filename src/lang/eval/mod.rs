//! Evaluates a configuration with no provider, state or network.

mod access;
mod arguments;
mod calls;
mod conditional;
mod constraint;
mod constraint_syntax;
pub mod convert;
mod doubts;
pub mod equality;
mod error;
mod evaluator;
mod expanded;
mod expansion;
mod expression;
mod float;
pub mod functions;
pub mod inputs;
mod limits;
mod loops;
mod module_instance;
mod modules;
mod number;
mod objects;
mod operators;
#[cfg(test)]
pub mod oracle;
mod references;
mod repetition;
mod scope;
mod sources;
mod symbol;
mod template;
mod term;
pub mod terragrunt;
#[cfg(test)]
mod tests;
mod unify;
mod value;
mod variables;

pub use constraint::Constraint;
pub use doubts::Doubts;
pub use error::Error;
pub use evaluator::{Evaluator, constant, expand};
pub use expanded::{Expanded, Instance, Repeat};
pub use expansion::{Expansion, Inputs};
pub use limits::with_deep_stack;
pub use number::Number;
pub use scope::{Binding, ModuleId};
pub use sources::load;
pub use symbol::{Origin, Symbol};
pub use term::Term;
pub use value::{Data, Fields, Type, Value};
