//! The rules' names, which are part of the public contract.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Rule {
    Unverifiable,
    WrongMove,
    IndexShift,
    UnmovedRename,
    Destroy,
    GuardRemoved,
    UnusedApproval,
    MissingKey,
    InvalidKey,
    TooFewKeys,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unverifiable => "unverifiable",
            Self::WrongMove => "wrong_move",
            Self::IndexShift => "index_shift",
            Self::UnmovedRename => "unmoved_rename",
            Self::Destroy => "destroy",
            Self::GuardRemoved => "guard_removed",
            Self::UnusedApproval => "unused_approval",
            Self::MissingKey => "missing_key",
            Self::InvalidKey => "invalid_key",
            Self::TooFewKeys => "too_few_keys",
        }
    }
}
