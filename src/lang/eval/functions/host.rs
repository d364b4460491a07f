//! What a function needs from the evaluation around it.

use std::path::Path;

use crate::lang::eval::{Error, Fields, Value};
use crate::lang::load::Files;

pub trait Host {
    /// Called before building anything large, with its elements, or its bytes divided by 16.
    fn spend(&mut self, size: usize) -> Result<(), Error>;

    fn files(&self) -> &dyn Files;

    /// Relative paths start here.
    fn root_folder(&self) -> &Path;

    fn render(&mut self, template: &str, variables: &Fields) -> Result<Value, Error>;
}
