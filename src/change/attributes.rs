//! An object's whole value before and after a change.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::base::value::Value;
use crate::knowledge::{facts, firewall};

/// A side on which the object does not exist is null.
#[derive(Clone, Debug, PartialEq)]
pub struct Sides {
    pub before: Value,
    pub after: Value,
}

pub enum Attributes {
    /// An entry of `resource_changes` or `resource_drift`. As text it takes the least memory.
    Planned(Box<str>),
    Predicted(Box<Sides>),
}

/// Whether some rule reads the values of this type. Those of all types would fill the memory.
pub fn are_kept(resource_type: &str) -> bool {
    facts::of(resource_type).reads_values || firewall::layout_of(resource_type).is_some()
}

impl Attributes {
    /// Each call builds the values anew.
    pub fn sides(&self) -> Sides {
        self.sides_with(&|_| true)
    }

    /// The same in less time, since it may leave out each argument that is not wanted.
    pub fn sides_with(&self, is_wanted: &dyn Fn(&str) -> bool) -> Sides {
        let json = match self {
            Self::Predicted(sides) => return Sides::clone(sides),
            Self::Planned(json) => &mut serde_json::Deserializer::from_str(json),
        };
        let mut entry = Reader { depth: 0, reads_marks: false, is_wanted }.deserialize(json);
        let Ok(Value::Object(change)) = entry.as_mut().map(|entry| member(entry, "change")) else {
            return Sides { before: Value::Unknown, after: Value::Unknown };
        };
        let [mut before, mut after, unknown, marks @ ..] =
            PARTS.map(|part| change.remove(part).unwrap_or_default());
        set_unknown(&mut after, &unknown);
        // As in Terraform's own output, a mark on either side hides both.
        for marks in &marks {
            hide(&mut before, marks);
            hide(&mut after, marks);
        }
        Sides { before, after }
    }
}

const PARTS: [&str; 5] =
    ["before", "after", "after_unknown", "before_sensitive", "after_sensitive"];

/// Adds it if it is missing.
fn member<'a>(value: &'a mut Value, key: &str) -> &'a mut Value {
    if *value == Value::Null {
        *value = Value::Object(BTreeMap::new());
    }
    match value {
        Value::Object(members) => members.entry(key.to_owned()).or_default(),
        other => other,
    }
}

/// What is unknown may be missing from the value itself.
fn set_unknown(value: &mut Value, marks: &Value) {
    match (marks, &mut *value) {
        (Value::Bool(true), _) => *value = Value::Unknown,
        (Value::Object(marks), _) => {
            marks.iter().for_each(|(key, marks)| set_unknown(member(value, key), marks))
        }
        (Value::List(_), Value::Null) => {
            *value = Value::List(Vec::new());
            set_unknown(value, marks);
        }
        (Value::List(marks), Value::List(elements)) => {
            elements.resize(elements.len().max(marks.len()), Value::Null);
            elements.iter_mut().zip(marks).for_each(|(element, marks)| set_unknown(element, marks));
        }
        _ => {}
    }
}

fn hide(value: &mut Value, marks: &Value) {
    if *marks == Value::Null || value.is_sensitive() {
        return;
    }
    let is_whole = *marks == Value::Bool(true);
    for (at, (key, inner)) in value.children_mut().into_iter().enumerate() {
        match (marks, key) {
            _ if is_whole => hide(inner, marks),
            (Value::List(marks), None) => hide(inner, marks.get(at).unwrap_or(&Value::Null)),
            (_, key) => hide(inner, marks.get(key.unwrap_or_default())),
        }
    }
    *value = std::mem::take(value).sensitive_if(is_whole);
}

/// Reads an entry with no other tree on the way. Of the marks it keeps only what leads to a `true`.
#[derive(Clone, Copy)]
struct Reader<'a> {
    depth: usize,
    reads_marks: bool,
    is_wanted: &'a dyn Fn(&str) -> bool,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(if flag || !self.reads_marks { Value::Bool(flag) } else { Value::Null })
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(serde_json::Number::from_f64(number).map_or(Value::Unknown, Value::Number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::String(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut elements = Vec::new();
        while let Some(element) = items.next_element_seed(Self { depth: self.depth + 1, ..self })? {
            elements.push(element);
        }
        let is_void = self.reads_marks && elements.iter().all(|mark| *mark == Value::Null);
        Ok(if is_void { Value::Null } else { Value::List(elements) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut members = BTreeMap::new();
        while let Some(Key(key)) = entries.next_key()? {
            let (is_read, reads_marks) = match self.depth {
                0 => (key == "change", false),
                1 => (PARTS.contains(&&*key), PARTS[2..].contains(&&*key)),
                depth => (depth > 2 || (self.is_wanted)(&key), self.reads_marks),
            };
            if !is_read {
                entries.next_value::<IgnoredAny>()?;
                continue;
            }
            match entries.next_value_seed(Self { depth: self.depth + 1, reads_marks, ..self })? {
                Value::Null => {}
                member => drop(members.insert(key.into_owned(), member)),
            }
        }
        Ok(if self.reads_marks && members.is_empty() {
            Value::Null
        } else {
            Value::Object(members)
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::change::model::Action;
    use crate::change::plan::read;

    #[test]
    fn a_plan_keeps_false_zero_unknown_and_sensitive_apart() {
        let entry = json!({ "address": "aws_security_group.a", "change": {
            "actions": ["update"],
            "before": { "on": true, "rule": [{ "port": 1 }], "keys": { "a": "x" } },
            "after": { "on": false, "unset": null, "rule": [{ "port": 0 }, {}], "keys": { "a": "x" } },
            "after_unknown": { "rule": [{}, { "port": true }] },
            "before_sensitive": { "keys": true },
        }});
        let drift = json!({ "address": "t.gone", "change": { "actions": ["delete"], "before": { "size": 0 } } });
        let plan = json!({ "format_version": "1.2", "resource_changes": [entry], "resource_drift": [drift] });
        let plan = read(plan.to_string().as_bytes()).ok().unwrap();

        let Sides { before, after } = plan.changes[0].sides().unwrap();
        assert_eq!([after.get("on"), after.get("unset")], [&Value::Bool(false), &Value::Null]);
        assert_eq!(after.at("rule.port"), [&Value::Number(0.into()), &Value::Unknown]);
        assert!(after.at("keys.a")[0].is_sensitive());
        assert_eq!(after.get("keys").equals(before.get("keys")), Some(true));
        assert_eq!(after.equals(&before), Some(false));
        assert_eq!(after.equals(&after), None);

        let drift =
            &plan.history.drift[&"t.gone".parse::<crate::base::address::Address>().unwrap()];
        assert_eq!(drift.action, Action::Delete);
        assert_eq!(drift.attributes.sides().before.get("size"), &Value::Number(0.into()));
    }
}
