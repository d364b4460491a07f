//! A JSON value as a flat list of paths and texts, with no tree built on the way.

use std::fmt;

use compact_str::ToCompactString;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::change::model::SEPARATOR;

/// A long key above many leaves is copied for each, so its copies must be bounded.
const LONGEST_PATH: usize = 1024;

/// Null, `""`, `false` and `0` are left out, and paths hold no list indexes.
#[derive(Default)]
pub struct Leaves {
    text: String,
    /// Where each path ends in `text`, and where the value after it does.
    ends: Vec<(usize, usize)>,
    path: String,
}

impl Leaves {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let starts = [0].into_iter().chain(self.ends.iter().map(|&(_, end)| end));
        starts
            .zip(&self.ends)
            .map(|(start, &(middle, end))| (&self.text[start..middle], &self.text[middle..end]))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|leaf| leaf.0)
    }

    fn push<E>(&mut self, filled: bool, value: &str) -> Result<(), E> {
        if filled {
            // Room for a typical resource. Most marks and deleted sides need none at all.
            if self.ends.is_empty() {
                self.text.reserve(1024);
                self.ends.reserve(32);
            }
            self.text += &self.path[..self.path.floor_char_boundary(LONGEST_PATH)];
            let middle = self.text.len();
            self.text += value;
            self.ends.push((middle, self.text.len()));
        }
        Ok(())
    }
}

impl<'de> Deserialize<'de> for Leaves {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut leaves = Self::default();
        deserializer.deserialize_any(&mut leaves)?;
        Ok(leaves)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Leaves {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Leaves {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.push(value, "true")
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.push(value != 0, &value.to_compact_string())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.push(value != 0, &value.to_compact_string())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.push(value != 0.0, &value.to_string())
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.push(!value.is_empty(), value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let outer = self.path.len();
        self.path.reserve(64);
        while members.next_key_seed(Key(&mut self.path))?.is_some() {
            members.next_value_seed(&mut *self)?;
            self.path.truncate(outer);
        }
        Ok(())
    }
}

/// Appends a key to a path.
struct Key<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<(), E> {
        if !self.0.is_empty() {
            self.0.push(SEPARATOR);
        }
        self.0.push_str(key);
        Ok(())
    }
}
