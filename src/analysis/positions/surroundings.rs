//! What passes between a module and those around it.

use foldhash::HashMap;

use super::overview::Overview;
use super::tfvars::Tfvars;

/// What the modules around one tell about its values.
#[derive(Default)]
pub struct Surroundings<'a> {
    /// By the variable's name.
    pub passed: Option<&'a PassedArguments>,
    /// By the position of the `module` block.
    pub outputs: HashMap<usize, &'a Outputs>,
    pub tfvars: Option<&'a Tfvars>,
}

/// It passes down to the modules that a module calls, as if each call set it.
pub const DEPENDS_ON: &str = "depends_on";

impl Surroundings<'_> {
    /// Whether some call of the module, or of one around it, has `depends_on`.
    pub fn waits(&self) -> bool {
        self.passed.is_some_and(|passed| passed.contains_key(DEPENDS_ON))
    }
}

pub type PassedArguments = HashMap<String, Passed>;

pub type Outputs = HashMap<String, Overview>;

#[derive(Default)]
pub struct Passed {
    pub overview: Overview,
    /// The other variable that this one is the length of, in some call.
    pub length_of: Option<String>,
    /// How many calls set it.
    pub(super) calls: usize,
    pub is_set_by_all: bool,
}
