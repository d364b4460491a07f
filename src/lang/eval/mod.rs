//! Evaluates a configuration with no provider, state or network.

mod access;
mod arguments;
mod calls;
mod conditional;
mod constraint;
pub mod convert;
mod doubts;
pub mod equality;
mod evaluator;
mod expansion;
mod expression;
mod float;
pub mod functions;
pub mod inputs;
mod limits;
mod loops;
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
#[cfg(test)]
mod tests;
mod unify;
mod value;
mod variables;

pub use constraint::Constraint;
pub use doubts::Doubts;
pub use evaluator::{Evaluator, constant, expand};
pub use expansion::{Expanded, Expansion, Inputs, Instance, Repeat};
pub use limits::with_deep_stack;
pub use number::Number;
pub use scope::{Binding, ModuleId};
pub use sources::load;
pub use symbol::{Origin, Symbol};
pub use value::{Data, Error, Fields, Type, Value};
