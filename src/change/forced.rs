//! Why the code says that an object will be replaced, or cannot say.

use std::fmt::{self, Display, Formatter};

use crate::base::address::Address;
use crate::base::words::{listed, visible};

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

/// An edit whose effect the code does not show.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// These inputs of a module that is not on disk change.
    Inputs(Vec<String>),
    /// These arguments change, and no table says which force a replacement.
    NoTable(Vec<String>),
    /// This argument can force a replacement, and its old and new value cannot be compared.
    Unknown(&'static str),
    OtherProvider {
        old: String,
        new: String,
    },
    ProviderSetting {
        provider: String,
        setting: String,
    },
}

impl Display for Gap {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Inputs(names) => {
                format!("the module is not on disk, and gets another {}", listed(names.clone()))
            }
            Self::NoTable(names) => format!(
                "guard has no table to say whether another {} replaces this type",
                listed(names.clone())
            ),
            Self::Unknown(argument) => {
                format!("{argument} can force a replacement, and its old or new value is unknown")
            }
            Self::OtherProvider { old, new } => {
                format!("its provider changes from {old} to {new}, which may work in another place")
            }
            Self::ProviderSetting { provider, setting } => {
                format!("{setting} changes in its provider {provider}")
            }
        };
        out.write_str(&visible(&text))
    }
}
