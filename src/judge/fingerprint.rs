//! A short, stable digest of a finding, by which a user approves exactly that finding.

use std::collections::BTreeSet;
use std::fmt;

use super::rule::Rule;
use crate::base::digest::Digest;

/// Sixteen hexadecimal digits: two for the [`Subject`], and the rest from a [`Digest`].
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint(String);

/// `check` and `lint` share one list of approvals, and each must know the other's entries.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Change,
    Code,
}

/// The entries of an `approve` list.
#[derive(Clone, Default)]
pub struct Approved(BTreeSet<String>);

const DIGEST_BYTES: usize = 7;
const SCOPE_BYTES: usize = 4;

impl Subject {
    fn mark(self) -> &'static str {
        match self {
            Self::Change => "a7",
            Self::Code => "c7",
        }
    }

    /// Nothing for an entry that is no fingerprint.
    pub fn of(entry: &str) -> Option<Self> {
        [Self::Change, Self::Code].into_iter().find(|subject| entry.starts_with(subject.mark()))
    }
}

impl Digest {
    pub fn of(rule: Rule) -> Self {
        Self::new().with([rule.name()])
    }

    pub fn fingerprint(self, subject: Subject) -> Fingerprint {
        Fingerprint(subject.mark().to_owned() + &self.hex(DIGEST_BYTES))
    }

    /// A fingerprint that begins with its scope, for [`Approved::has_any_in`].
    pub fn fingerprint_in(self, scope: &Self) -> Fingerprint {
        Fingerprint(scope.prefix() + &self.hex(DIGEST_BYTES - SCOPE_BYTES))
    }

    fn prefix(&self) -> String {
        Subject::Change.mark().to_owned() + &self.clone().hex(SCOPE_BYTES)
    }
}

impl Fingerprint {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Tells the same code in two modules apart. The root's `folder` is empty.
    pub fn in_folder(&self, folder: &str) -> Self {
        if folder.is_empty() {
            return self.clone();
        }
        Digest::new().with([self.as_str(), folder]).fingerprint(Subject::Code)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Approved {
    pub fn new(entries: &[String]) -> Self {
        Self(entries.iter().map(|entry| entry.trim().to_lowercase()).collect())
    }

    pub fn has(&self, fingerprint: &Fingerprint) -> bool {
        self.0.contains(fingerprint.as_str())
    }

    pub fn has_any_in(&self, scope: &Digest) -> bool {
        let prefix = scope.prefix();
        self.entries().any(|entry| entry.starts_with(&prefix))
    }

    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}
