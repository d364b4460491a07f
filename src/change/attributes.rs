//! An object's whole value before and after a change.

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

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

#[derive(Deserialize)]
struct Entry {
    change: Body,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    before: Json,
    after: Json,
    after_unknown: Json,
    before_sensitive: Json,
    after_sensitive: Json,
}

/// An entry whose arguments are left as text.
#[derive(Deserialize)]
struct Skimmed<'a> {
    #[serde(borrow)]
    change: SkimmedSides<'a>,
}

#[derive(Deserialize)]
struct SkimmedSides<'a> {
    #[serde(borrow)]
    before: foldhash::HashMap<&'a str, &'a RawValue>,
    #[serde(borrow)]
    after: foldhash::HashMap<&'a str, &'a RawValue>,
}

impl Attributes {
    /// Much quicker than [`Self::sides`]. The flat values would miss two rules that trade their ages.
    pub fn may_differ_in(&self, arguments: &[&str]) -> bool {
        match self {
            Self::Predicted(sides) => {
                arguments.iter().any(|name| sides.before.get(name) != sides.after.get(name))
            }
            Self::Planned(json) => serde_json::from_str(json).map_or(true, |Skimmed { change }| {
                arguments.iter().any(|name| {
                    let [before, after] =
                        [&change.before, &change.after].map(|side| side.get(name));
                    before.map(|json| json.get()) != after.map(|json| json.get())
                })
            }),
        }
    }

    /// Each call builds the values anew.
    pub fn sides(&self) -> Sides {
        match self {
            Self::Predicted(sides) => Sides::clone(sides),
            Self::Planned(json) => match serde_json::from_str(json) {
                Ok(Entry { change }) => {
                    let marks = [&change.before_sensitive, &change.after_sensitive];
                    Sides {
                        before: decode(change.before, &Json::Null, marks),
                        after: decode(change.after, &change.after_unknown, marks),
                    }
                }
                Err(_) => Sides { before: Value::Unknown, after: Value::Unknown },
            },
        }
    }
}

/// As in Terraform's own output, a mark on either side hides both.
fn decode(json: Json, unknown: &Json, marks: [&Json; 2]) -> Value {
    fn inner(marks: &Json, index: impl serde_json::value::Index) -> &Json {
        if *marks == true { marks } else { &marks[index] }
    }
    // What is unknown may be missing from the value itself.
    let json = match (json, unknown) {
        (Json::Null, Json::Array(all)) if !all.is_empty() => Json::Array(Vec::new()),
        (Json::Null, Json::Object(all)) if !all.is_empty() => Json::Object(Default::default()),
        (json, _) => json,
    };
    let value = match json {
        _ if *unknown == true => Value::Unknown,
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => Value::Number(number),
        Json::String(text) => Value::String(text),
        Json::Array(mut elements) => {
            elements.resize(elements.len().max(unknown.as_array().map_or(0, Vec::len)), Json::Null);
            let element =
                |(at, element)| decode(element, &unknown[at], marks.map(|marks| inner(marks, at)));
            Value::List((0_usize..).zip(elements).map(element).collect())
        }
        Json::Object(mut members) => {
            for key in unknown.as_object().into_iter().flat_map(|unknown| unknown.keys()) {
                members.entry(key).or_insert(Json::Null);
            }
            Value::object(members.into_iter().map(|(key, member)| {
                let member = decode(member, &unknown[&key], marks.map(|marks| inner(marks, &key)));
                (key, member)
            }))
        }
    };
    value.sensitive_if(marks.iter().any(|mark| **mark == true))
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
