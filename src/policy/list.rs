//! The lists of texts that approve something: `allow`, `allow_destroy` and `approve`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;

use crate::base::address::{Address, Key};
use crate::base::failure::Location;
use crate::finding::fingerprint::{Domain, Fingerprint};
use crate::judge::options::Candidate;

/// What the entries of a list name.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// An instance's exact address.
    Address,
    /// A name, an id, or an address with no index, which will mean another object after an edit.
    Name,
    /// The same, or a `for_each` key. The provider block speaks for every guard, so it takes none.
    NameOrKey,
    Fingerprint,
}

/// What is said of an entry that approves nothing.
#[derive(Clone)]
pub enum Audit {
    /// Nothing, since it may be meant for another run.
    None,
    Flag,
    /// `check` and `lint` each leave the other's fingerprints alone.
    Settings(Domain, Option<Location>),
    /// With the block that a `guard_instances` protects.
    Guard(Address),
}

pub struct List {
    pub(super) naming: Naming,
    pub(super) audit: Audit,
    pub(super) entries: IndexSet<String>,
    /// Each entry that has approved something, with the types of the lost objects that it fits.
    /// Guards that are planned one by one share it.
    used: Mutex<BTreeMap<String, BTreeSet<String>>>,
}

impl List {
    pub fn new(
        naming: Naming,
        audit: Audit,
        entries: impl IntoIterator<Item = String>,
    ) -> Arc<Self> {
        let mut entries: IndexSet<String> = match naming {
            Naming::Fingerprint => {
                entries.into_iter().map(|entry| entry.trim().to_lowercase()).collect()
            }
            _ => entries.into_iter().collect(),
        };
        if naming == Naming::Fingerprint {
            entries.sort();
        }
        Arc::new(Self { naming, audit, entries, used: Mutex::default() })
    }

    pub fn entries(&self) -> impl Iterator<Item = &String> {
        self.entries.iter()
    }

    pub(super) fn used(&self) -> MutexGuard<'_, BTreeMap<String, BTreeSet<String>>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fitting(&self, object: &Candidate<'_>) -> Vec<&String> {
        let spellings: Vec<String> = match self.naming {
            Naming::Fingerprint => Vec::new(),
            Naming::Address => vec![object.address.to_string(), object.stored.to_string()],
            Naming::Name | Naming::NameOrKey => {
                let keys = object.stored.steps().iter().filter_map(|step| match &step.key {
                    Key::Name(key) if self.naming == Naming::NameOrKey => Some(key.to_string()),
                    _ => None,
                });
                let address = (!object.stored.has_index()).then(|| object.stored.to_string());
                object.names.iter().map(ToString::to_string).chain(keys).chain(address).collect()
            }
        };
        spellings.iter().filter_map(|spelling| self.entries.get(spelling)).collect()
    }

    /// One answer for each. A name that fits lost objects of several types approves none.
    pub(super) fn cover(&self, objects: &[Candidate<'_>]) -> Vec<bool> {
        let fitting: Vec<Vec<&String>> =
            objects.iter().map(|object| self.fitting(object)).collect();
        let mut used = self.used();
        for (object, entries) in objects.iter().zip(&fitting) {
            let counts = object.is_lost && self.naming != Naming::Address;
            for &entry in entries {
                let types = used.entry(entry.clone()).or_default();
                types.extend(counts.then(|| object.stored.resource_type().to_owned()));
            }
        }
        fitting.iter().map(|entries| entries.iter().any(|entry| used[*entry].len() < 2)).collect()
    }

    pub(super) fn accepts(&self, fingerprint: &Fingerprint) -> bool {
        let earlier = fingerprint
            .earlier()
            .iter()
            .flat_map(|start| self.entries().filter(move |entry| entry.starts_with(start)));
        let entry = self.entries.get(fingerprint.as_str()).into_iter().chain(earlier).next();
        let entry = entry.filter(|_| self.naming == Naming::Fingerprint);
        self.used().extend(entry.map(|entry| (entry.clone(), BTreeSet::new())));
        entry.is_some()
    }
}
