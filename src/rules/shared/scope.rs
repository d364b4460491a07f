//! What a rule on changes is given, and what it gives back.

use std::ops::Deref;

use crate::analysis::changes::Analysis;
use crate::base::address::{Address, Key};
use crate::base::pattern::Patterns;
use crate::base::words::{bare, count};
use crate::change::wiring::Wiring;
use crate::finding::{Finding, Loss};
use crate::knowledge::naming::Role;

/// What to look for, beyond what guard always does.
#[derive(Clone, Default)]
pub struct Options {
    pub protect: Patterns,
    pub max_destroy: Option<usize>,
    pub refactor: bool,
}

/// The whole plan, and the part of it that a rule is to judge.
pub struct Scope<'a> {
    pub analysis: &'a Analysis<'a>,
    pub options: &'a Options,
    /// One for each change.
    pub is_open: Vec<bool>,
    /// The same for an output, an action or a deferred change, by its address.
    pub has_name: &'a (dyn Fn(&str) -> bool + Sync),
    /// The code, if it is at hand, deepens an explanation. It changes no verdict.
    pub code: &'a (dyn Fn() -> Option<&'a Wiring> + Sync),
}

/// A finding, and the changes that give it its fingerprint.
pub struct Flagged {
    pub finding: Finding,
    pub changes: Vec<usize>,
    /// They are its losses too.
    pub are_lost: bool,
}

impl Flagged {
    pub fn losing(finding: Finding, changes: Vec<usize>) -> Self {
        Self { finding, changes, are_lost: true }
    }

    pub fn about(finding: Finding, changes: Vec<usize>) -> Self {
        Self { finding, changes, are_lost: false }
    }
}

impl<'a> Deref for Scope<'a> {
    type Target = Analysis<'a>;

    fn deref(&self) -> &Analysis<'a> {
        self.analysis
    }
}

impl Scope<'_> {
    pub fn has(&self, number: usize) -> bool {
        self.is_open[number]
    }

    pub fn changes(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.is_open.len()).filter(|&number| self.has(number))
    }

    /// The address of one instance or of the block of several, and how a title names them.
    pub fn subject(&self, first: usize, objects: usize) -> (Address, String) {
        let address = &self.change(first).address;
        if objects == 1 {
            return (address.clone(), address.to_string());
        }
        let block = address.with_key(Key::None);
        let words = format!("{} of {block}", count(objects, "object"));
        (block, words)
    }

    /// The name is one that `check` and `diff` both find, if they can know it.
    pub fn loss(&self, number: usize) -> Loss {
        let (change, names) = (self.change(number), self.matching.old_names(number));
        let own = names
            .first()
            .filter(|(role, _)| *role >= Role::Label)
            .map(|(_, name)| (*name).to_owned());
        let among_siblings = || {
            let name = self.matching.name(number, &change.before)?;
            names.iter().any(|(_, known)| *known == name).then_some(name)
        };
        Loss { address: change.address.clone(), name: own.or_else(among_siblings) }
    }

    /// The address and the name of an object.
    pub fn row(&self, number: usize) -> Vec<String> {
        let name = self.matching.name_or_id(number);
        vec![
            self.change(number).address.to_string(),
            name.map(|name| bare(&name)).unwrap_or_default(),
        ]
    }
}
