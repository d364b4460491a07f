//! The keys of one collection, of which some may not be known yet.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    Key(String),
    Null,
    Unknown,
}

#[derive(Debug, Default)]
pub struct KeySet {
    /// Where each known key stands in the collection. A duplicate has several positions.
    positions: BTreeMap<String, Vec<usize>>,
    nulls: Vec<usize>,
    unknowns: usize,
    /// Not even the size is known.
    wholly_unknown: bool,
}

/// What makes an element unfit to be a key, whatever the other sets hold.
#[derive(Debug, PartialEq)]
pub enum Flaw<'a> {
    Null(usize),
    Blank(usize),
    Duplicate(&'a str, &'a [usize]),
}

impl FromIterator<Element> for KeySet {
    fn from_iter<I: IntoIterator<Item = Element>>(elements: I) -> Self {
        let mut set = Self::default();
        for (position, element) in elements.into_iter().enumerate() {
            match element {
                Element::Key(key) => set.positions.entry(key).or_default().push(position),
                Element::Null => set.nulls.push(position),
                Element::Unknown => set.unknowns += 1,
            }
        }
        set
    }
}

impl KeySet {
    pub fn unknown() -> Self {
        Self { wholly_unknown: true, ..Self::default() }
    }

    pub fn is_known(&self) -> bool {
        self.room() == 0
    }

    /// The known keys, sorted, each once.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.positions.keys().map(String::as_str)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.positions.contains_key(key)
    }

    pub fn flaws(&self) -> impl Iterator<Item = Flaw<'_>> {
        let of_keys = self.positions.iter().filter_map(|(key, at)| match at[..] {
            [first, ..] if key.trim().is_empty() => Some(Flaw::Blank(first)),
            [_, _, ..] => Some(Flaw::Duplicate(key, at)),
            _ => None,
        });
        self.nulls.iter().map(|&at| Flaw::Null(at)).chain(of_keys)
    }

    /// The keys that `other` lacks, or nothing if that depends on an unknown.
    pub fn without(&self, other: &Self) -> Option<Vec<&str>> {
        let rest: Vec<&str> = self.known_without(other).collect();
        (self.is_known() && (other.is_known() || rest.is_empty())).then_some(rest)
    }

    /// Whether both hold the same keys, or nothing if that depends on an unknown.
    pub fn matches(&self, other: &Self) -> Option<bool> {
        let may_cover = |a: &Self, b: &Self| {
            let one_is_empty = a.is_known() && a.positions.is_empty() && b.unknowns > 0;
            !one_is_empty && b.known_without(a).count() <= a.room()
        };
        let possible = may_cover(self, other) && may_cover(other, self);
        (!possible || (self.is_known() && other.is_known())).then_some(possible)
    }

    fn known_without<'a>(&'a self, other: &Self) -> impl Iterator<Item = &'a str> {
        self.keys().filter(|key| !other.contains(key))
    }

    /// How many more keys may yet turn up.
    pub fn room(&self) -> usize {
        if self.wholly_unknown { usize::MAX } else { self.unknowns }
    }
}
