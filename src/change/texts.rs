//! Each distinct text of a plan, stored once.

use std::hash::BuildHasher;

use foldhash::fast::{FixedState, RandomState};
use indexmap::IndexSet;

/// Joins the keys of a path. A dot would not do, since map keys hold dots.
pub const SEPARATOR: char = '\u{1f}';
/// Longer values, such as policies, are compared but never shown, so a digest will do.
const LONGEST_KEPT: usize = 256;
const DIGEST: char = '\0';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(u32);

#[derive(Default)]
pub struct Texts(IndexSet<Box<str>, RandomState>);

/// From the texts of one table to the same in another.
pub struct Renumbering(Vec<Text>);

impl Renumbering {
    pub fn of(&self, text: Text) -> Text {
        self.0[text.0 as usize]
    }
}

impl Texts {
    pub fn absorb(&mut self, other: Self) -> Renumbering {
        let numbers = other.0.into_iter().map(|text| Text(self.0.insert_full(text).0 as u32));
        Renumbering(numbers.collect())
    }

    pub fn of(&mut self, text: &str) -> Text {
        let number = self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into()).0);
        Text(number as u32)
    }

    pub fn keeps(text: &str) -> bool {
        text.len() <= LONGEST_KEPT
    }

    pub fn of_value(&mut self, text: &str) -> Text {
        if Self::keeps(text) { self.of(text) } else { self.digest(text) }
    }

    pub fn digest(&mut self, value: impl std::hash::Hash) -> Text {
        self.of(&Self::digest_text(value))
    }

    fn digest_text(value: impl std::hash::Hash) -> String {
        format!("{DIGEST}{:x}", FixedState::default().hash_one(value))
    }

    /// What [`Self::of_value`] gave for it.
    pub fn find_value(&self, text: &str) -> Option<Text> {
        if Self::keeps(text) { self.find(text) } else { self.find(&Self::digest_text(text)) }
    }

    /// The same in any order, and in any plan.
    pub fn digest_of_all(&mut self, values: impl Iterator<Item = Text>) -> Text {
        let hashes = values.map(|value| FixedState::default().hash_one(self.text(value)));
        self.digest(hashes.fold(0, u64::wrapping_add))
    }

    pub fn find(&self, text: &str) -> Option<Text> {
        self.0.get_index_of(text).map(|number| Text(number as u32))
    }

    pub fn text(&self, text: Text) -> &str {
        &self.0[text.0 as usize]
    }

    pub fn is_digest(&self, text: Text) -> bool {
        self.text(text).starts_with(DIGEST)
    }
}
