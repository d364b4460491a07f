//! Evaluates a configuration with no provider, state or network.

mod expansion;
mod number;
mod symbol;
mod value;

pub use expansion::{Expanded, Expansion, Inputs, Instance, Repeat};
pub use number::Number;
pub use symbol::{Origin, Symbol};
pub use value::{Data, Error, Fields, Type, Value};
