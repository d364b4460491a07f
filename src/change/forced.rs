//! Why the code says that an object will be replaced.

use std::fmt::{self, Display, Formatter};

use crate::base::address::Address;
use crate::base::words::visible;

pub struct Forced {
    pub reasons: Vec<Reason>,
    /// Otherwise it depends on what guard does not know, and the change keeps its action.
    pub is_certain: bool,
}

pub enum Reason {
    Edit {
        argument: &'static str,
        is_block: bool,
        /// The old and the new one, if they may be shown.
        values: Option<(String, String)>,
    },
    /// The argument is made from an object that is new or replaced.
    Unknown {
        argument: &'static str,
        object: Address,
        is_new: bool,
    },
    Trigger {
        object: Address,
    },
}

impl Reason {
    pub fn argument(&self) -> Option<&'static str> {
        match self {
            Self::Edit { argument, .. } | Self::Unknown { argument, .. } => Some(argument),
            Self::Trigger { .. } => None,
        }
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edit { argument, is_block, values } => {
                if *is_block {
                    write!(out, "the number of {argument} blocks changes")
                } else {
                    write!(out, "{argument} changes")
                }?;
                values.iter().try_for_each(|(old, new)| {
                    write!(out, " from {} to {}", visible(old), visible(new))
                })
            }
            Self::Unknown { argument, object, is_new, .. } => {
                write!(
                    out,
                    "{argument} comes from {object}, which is {}",
                    if *is_new { "new" } else { "replaced" }
                )
            }
            Self::Trigger { object } => {
                write!(out, "replace_triggered_by names {object}, which changes")
            }
        }
    }
}
