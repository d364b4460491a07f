//! Finds values in an object of a plan. A path is keys joined by dots, and passes through lists.

use serde_json::Value;

/// A value beside its part of `after_unknown`.
#[derive(Clone, Copy)]
pub struct PlannedValue<'a> {
    value: &'a Value,
    unknown: &'a Value,
}

impl<'a> PlannedValue<'a> {
    pub fn new(value: &'a Value, unknown: &'a Value) -> Self {
        Self { value, unknown }
    }

    pub fn get(self, key: &str) -> Self {
        let unknown = if self.is_unknown() { self.unknown } else { &self.unknown[key] };
        Self::new(&self.value[key], unknown)
    }

    pub fn is_unknown(self) -> bool {
        *self.unknown == true
    }

    /// Everything at the path that is set or unknown. The empty path leads to the node itself.
    pub fn at(self, path: &str) -> Vec<Self> {
        let mut nodes = Vec::new();
        self.collect_at(path, &mut nodes);
        nodes
    }

    fn collect_at(self, path: &str, nodes: &mut Vec<Self>) {
        if path.is_empty() {
            return nodes.extend((self.is_unknown() || !self.value.is_null()).then_some(self));
        }
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        let inner = self.get(key);
        let lengths = [inner.value, inner.unknown].map(|side| side.as_array().map(Vec::len));
        match lengths.into_iter().flatten().max() {
            Some(length) if !inner.is_unknown() => (0..length)
                .map(|at| Self::new(&inner.value[at], &inner.unknown[at]))
                .for_each(|item| item.collect_at(rest, nodes)),
            _ => inner.collect_at(rest, nodes),
        }
    }

    /// In lower case. Nothing for an empty string.
    pub fn text(self) -> Option<String> {
        match self.value {
            Value::String(text) => Some(text.trim().to_lowercase()).filter(|text| !text.is_empty()),
            Value::Number(_) | Value::Bool(_) => Some(self.value.to_string()),
            _ => None,
        }
    }

    /// The texts at these paths. `None` stands for an unknown.
    pub fn texts(self, paths: &[&str]) -> Vec<Option<String>> {
        let nodes = paths.iter().flat_map(|path| self.at(path));
        nodes
            .filter_map(|node| if node.is_unknown() { Some(None) } else { node.text().map(Some) })
            .collect()
    }
}

/// Makes an argument that is unknown as a whole read as omitted.
pub fn clear_unknown(unknown: &mut Value, path: &str) {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match unknown.get_mut(key) {
        Some(mark @ Value::Bool(_)) if rest.is_empty() => *mark = Value::Null,
        Some(Value::Array(blocks)) if !rest.is_empty() => {
            blocks.iter_mut().for_each(|block| clear_unknown(block, rest));
        }
        _ => {}
    }
}
