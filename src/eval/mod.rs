//! Evaluates a configuration with no provider, state or network.

pub mod convert;
pub mod equality;
mod expansion;
mod float;
pub mod functions;
mod number;
mod symbol;
mod unify;
mod value;

pub use expansion::{Expanded, Expansion, Inputs, Instance, Repeat};
pub use number::Number;
pub use symbol::{Origin, Symbol};
pub use value::{Data, Error, Fields, Type, Value};
