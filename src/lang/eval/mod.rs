//! Evaluates a configuration with no provider, state or network.

mod blocks;
mod calls;
mod constraint;
pub mod convert;
mod doubts;
pub mod environment;
pub mod equality;
mod evaluator;
mod expansion;
mod expression;
mod float;
pub mod functions;
pub mod inputs;
mod limits;
mod modules;
mod number;
mod operators;
#[cfg(test)]
pub mod oracle;
mod providers;
mod references;
mod scope;
mod sources;
mod states;
mod symbol;
mod term;
pub mod terragrunt;
#[cfg(test)]
mod tests;
mod value;

pub use constraint::Constraint;
pub use doubts::Doubts;
pub use evaluator::{Error, Evaluator, constant, expand};
pub use expansion::{Expanded, Expansion, Inputs, Instance, Repeat};
pub use limits::with_deep_stack;
pub use number::Number;
pub use providers::{Provider, Providers};
pub use scope::{Binding, ModuleId};
pub use sources::load;
pub use states::{Output, States};
pub use symbol::{Origin, Symbol};
pub use term::Term;
pub use value::{Data, Fields, Type, Value};
