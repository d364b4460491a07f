//! Where a value that the code cannot tell comes from.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A variable of the root module that has no value.
    Variable(String),
    Workspace,
    /// A data source's attribute, by its whole reference.
    Data(String),
    /// An attribute that a provider computes, and so is unknown on a first apply.
    Computed,
    /// A call of a module that is not on disk.
    Opaque(String),
    /// A function such as `timestamp`, whose result differs from run to run.
    Unstable(String),
    /// A file that Terraform may read and guard does not, by its path.
    File(String),
    /// Anything else, in words, such as an error in the code.
    Other(String),
}

impl Origin {
    /// The variable's name.
    pub fn variable(&self) -> Option<&str> {
        if let Self::Variable(name) = self { Some(name) } else { None }
    }
}
