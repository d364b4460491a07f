//! Items by a key.

use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

pub type Groups<K, T> = IndexMap<K, Vec<T>, RandomState>;

/// In the order of first appearance, so that the same plan always gives the same report.
pub fn group<T: Copy, K: Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(T) -> K,
) -> Groups<K, T> {
    let mut groups = Groups::<K, T>::default();
    for item in items {
        groups.entry(key(item)).or_default().push(item);
    }
    groups
}
