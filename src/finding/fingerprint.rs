//! A short, stable digest of a finding, by which a user approves exactly that finding.

use std::fmt;

use super::rule::Rule;
use crate::base::digest::Digest;

const DIGEST_BYTES: usize = 7;
const SCOPE_BYTES: usize = 4;

/// Sixteen hexadecimal digits: two for the [`Domain`], and the rest from a digest.
#[derive(Clone, Debug, PartialEq)]
pub struct Fingerprint {
    text: String,
    /// The beginnings of the fingerprints that the finding may have had while values were unknown.
    earlier: Vec<String>,
}

/// `check` and `lint` share one list of approvals, and each must know the other's entries.
#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Change,
    Code,
}

impl Domain {
    fn mark(self) -> &'static str {
        match self {
            Self::Change => "a7",
            Self::Code => "c7",
        }
    }

    /// Nothing for an entry that is no fingerprint.
    pub fn of(entry: &str) -> Option<Self> {
        [Self::Change, Self::Code].into_iter().find(|domain| entry.starts_with(domain.mark()))
    }
}

impl Rule {
    pub fn digest(self) -> Digest {
        Digest::new().with([self.name])
    }
}

fn beginning(scope: &Digest) -> String {
    Domain::Change.mark().to_owned() + &scope.clone().hex(SCOPE_BYTES)
}

impl Fingerprint {
    pub fn new(domain: Domain, digest: Digest) -> Self {
        Self { text: domain.mark().to_owned() + &digest.hex(DIGEST_BYTES), earlier: Vec::new() }
    }

    /// One that begins with its scope, for [`Self::or_any_in`].
    pub fn in_scope(scope: &Digest, digest: Digest) -> Self {
        Self {
            text: beginning(scope) + &digest.hex(DIGEST_BYTES - SCOPE_BYTES),
            earlier: Vec::new(),
        }
    }

    pub fn or_any_in<'a>(self, scopes: impl IntoIterator<Item = &'a Digest>) -> Self {
        Self { earlier: scopes.into_iter().map(beginning).collect(), ..self }
    }

    /// Tells the same code in two modules apart. The root's `folder` is empty.
    pub fn in_folder(&self, folder: &str) -> Self {
        if folder.is_empty() {
            return self.clone();
        }
        Self::new(Domain::Code, Digest::new().with([self.as_str(), folder]))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn earlier(&self) -> &[String] {
        &self.earlier
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
