//! The code that a block's new keys call for: its `for_each`, and the ways to find an instance by
//! its old position.

mod counted;
mod following;
mod keyed;

use std::cell::Cell;

use super::code::ModuleCode;
use super::group::Member;
use super::keys::KeyChoice;
use super::repetition::OldRepetition;
use super::text::squeezed;
use crate::lang::syntax::Expr;

/// Writes a part of the old code as it must be after the migration.
pub type Render<'r> = &'r dyn Fn(&Expr) -> String;
pub type KeyPatterns = Vec<(String, String)>;

pub struct Scheme<'a> {
    pub member: Member<'a>,
    pub key: KeyChoice,
    /// Blocks that agree on this have the same key at the same position.
    pub lineage: (String, String),
    /// The name of a local value for the keys in their old order, and whether anything reads it.
    pub local: String,
    pub is_local_used: Cell<bool>,
}

/// `for VARIABLES in COLLECTION : ... FILTER`, with the new key in terms of those variables.
struct Loop {
    variables: String,
    collection: String,
    filter: String,
    key: String,
}

/// The new `for_each`, and what changes in the block's own arguments.
pub struct Own {
    pub for_each: String,
    pub patterns: KeyPatterns,
}

impl Loop {
    fn list(&self, value: &str) -> String {
        format!("[for {} in {} : {value}{}]", self.variables, self.collection, self.filter)
    }

    fn map(&self, key: &str, value: &str) -> String {
        format!(
            "{{ for {} in {} : {key} => {value}{} }}",
            self.variables, self.collection, self.filter
        )
    }
}

fn patterns<const N: usize>(pairs: [(String, &str); N]) -> KeyPatterns {
    pairs.map(|(from, to)| (squeezed(&from), to.to_owned())).into()
}

impl<'a> Scheme<'a> {
    pub fn new(code: &ModuleCode<'a>, member: Member<'a>, key: KeyChoice, local: String) -> Self {
        let lineage = (member.repetition.positions(code), squeezed(&key.snippet.text));
        Self { member, key, lineage, local, is_local_used: Cell::new(false) }
    }

    /// All instances as the old code saw them, with `steps` applied to each.
    pub fn all(&self, code: &ModuleCode<'a>, steps: &str, render: Render<'_>) -> String {
        let address = self.member.address();
        match &self.member.repetition {
            OldRepetition::Counted(length) => {
                let each = self.ordered(code, length, render);
                each.list(&format!("{address}[{}]{steps}", each.key))
            }
            OldRepetition::Keyed(_) => {
                let (each, old_key, _) = self.entries(code, render);
                each.map(&old_key, &format!("{address}[{}]{steps}", each.key))
            }
        }
    }

    /// The new key of the instance that had this index or key.
    pub fn key_at(&self, code: &ModuleCode<'a>, old: &str, render: Render<'_>) -> String {
        match &self.member.repetition {
            OldRepetition::Counted(length) => self.key_at_index(code, length, old, render),
            OldRepetition::Keyed(_) => self.key_at_old_key(code, old, render),
        }
    }

    /// `each.value` is the old index. Under `for_each`, the values stay and `each.key` is looked up.
    pub fn with_position(&self, code: &ModuleCode<'a>, render: Render<'_>) -> Own {
        match &self.member.repetition {
            OldRepetition::Counted(length) => self.by_index(code, length, render),
            OldRepetition::Keyed(_) => self.rekeyed(code, render),
        }
    }
}
