//! The lists of texts that approve something: `allow`, `allow_destroy` and `approve`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::approval::Approval;
use crate::analysis::changes::Affected;
use crate::base::address::{Address, Key};
use crate::base::failure::Location;
use crate::finding::Finding;
use crate::finding::fingerprint::{Domain, Fingerprint};
use crate::rules::unused_approval;

/// What the entries of a list name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    Settings(Domain, Location),
    /// With the block that a `guard_instances` protects.
    Guard(Address),
}

pub struct List {
    pub(super) naming: Naming,
    pub(super) audit: Audit,
    pub(super) entries: IndexSet<String>,
}

/// What has let something through.
#[derive(Clone, Default)]
pub struct Used {
    /// Each with the types of the lost objects that it fits.
    pub entries: BTreeMap<(Naming, String), BTreeSet<String>>,
    pub approvals: BTreeSet<Approval>,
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
        Arc::new(Self { naming, audit, entries })
    }

    fn fitting(&self, object: &Affected<'_>) -> Vec<&String> {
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
    pub(super) fn cover(&self, objects: &[Affected<'_>], used: &mut Used) -> Vec<bool> {
        let key = |entry: &String| (self.naming, entry.clone());
        let fitting = Vec::from_iter(objects.iter().map(|object| self.fitting(object)));
        for (object, entries) in objects.iter().zip(&fitting) {
            let counts = object.is_lost && self.naming != Naming::Address;
            for entry in entries {
                let types = used.entries.entry(key(entry)).or_default();
                types.extend(counts.then(|| object.stored.resource_type().to_owned()));
            }
        }
        fitting
            .iter()
            .map(|entries| entries.iter().any(|entry| used.entries[&key(entry)].len() < 2))
            .collect()
    }

    pub(super) fn accepts(&self, fingerprint: &Fingerprint, used: &mut Used) -> bool {
        let earlier = fingerprint
            .earlier()
            .iter()
            .flat_map(|start| self.entries.iter().filter(move |entry| entry.starts_with(start)));
        let entry = self.entries.get(fingerprint.as_str()).into_iter().chain(earlier).next();
        let entry = entry.filter(|_| self.naming == Naming::Fingerprint);
        used.entries.extend(entry.map(|entry| ((self.naming, entry.clone()), BTreeSet::new())));
        entry.is_some()
    }

    pub(super) fn unused(&self, used: &Used) -> Vec<Finding> {
        let unused = self
            .entries
            .iter()
            .filter(|&entry| !used.entries.contains_key(&(self.naming, entry.clone())));
        match (&self.audit, self.naming) {
            (Audit::None, _) => Vec::new(),
            (Audit::Guard(block), _) => {
                let entries = Vec::from_iter(unused);
                Vec::from_iter(entries.first().map(|_| unused_approval::of_guard(block, &entries)))
            }
            (Audit::Flag, Naming::Fingerprint) => {
                unused.map(|entry| unused_approval::of_fingerprint("--approve", entry)).collect()
            }
            (Audit::Flag, _) => unused.map(|entry| unused_approval::of_address(entry)).collect(),
            (Audit::Settings(domain, location), _) => unused
                .filter(|entry| Domain::of(entry).is_none_or(|of| of == *domain))
                .map(|entry| Finding {
                    location: Some(location.clone()),
                    ..unused_approval::of_fingerprint("The approve entry", entry)
                })
                .collect(),
        }
    }
}
