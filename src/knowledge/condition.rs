//! The paths and conditions in the facts on providers. `providers/README.md` describes them.

use std::borrow::Cow;

use serde::Deserialize;
use wildmatch::WildMatch;

use crate::base::value::Value;

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct Path(pub String);

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Condition(Vec<Vec<Test>>);

#[derive(Clone, Debug)]
struct Test {
    is_negated: bool,
    path: Path,
    wanted: Wanted,
}

#[derive(Clone, Debug)]
enum Wanted {
    Set,
    OneOf(Vec<WildMatch>),
    Element(Condition),
}

impl From<String> for Path {
    fn from(text: String) -> Self {
        Self(text.trim().to_owned())
    }
}

impl Path {
    /// The argument that it starts in.
    pub fn argument(&self) -> &str {
        self.0.trim_start_matches('/').split('.').next().unwrap_or_default()
    }

    /// All that is set or unknown there. Each list on the way, and at the end, gives its elements.
    pub fn values<'a>(&self, object: &'a Value) -> Vec<Cow<'a, Value>> {
        match self.0.split_once('|') {
            None => self.values_in(object, object),
            Some(_) => {
                self.0.split('|').flat_map(|one| Self(one.to_owned()).values(object)).collect()
            }
        }
    }

    /// From an `element` of the object, unless the path starts with `/`.
    pub fn values_in<'a>(&self, element: &'a Value, object: &'a Value) -> Vec<Cow<'a, Value>> {
        let (start, path) =
            self.0.strip_prefix('/').map_or((element, &*self.0), |path| (object, path));
        let (mut found, mut rest) = (vec![Cow::Borrowed(start)], path);
        while !rest.is_empty() {
            // The last key may have dots of its own, as Kafka's `retention.ms` has.
            let is_one_key =
                found.iter().any(|value| !value.is_unknown() && *value.get(rest) != Value::Null);
            let (key, inner) = rest.split_once('.').filter(|_| !is_one_key).unwrap_or((rest, ""));
            found = found.into_iter().flat_map(|value| inside(value, Some(key))).collect();
            rest = inner;
        }
        found
    }

    /// The same, where a string at the end may be a list in JSON.
    pub fn elements<'a>(&self, object: &'a Value) -> Vec<Cow<'a, Value>> {
        self.values(object).into_iter().flat_map(|value| inside(value, None)).collect()
    }
}

/// A member, or the value itself, with lists taken apart and JSON read.
fn inside<'a>(value: Cow<'a, Value>, key: Option<&str>) -> Vec<Cow<'a, Value>> {
    fn spread(value: &Value) -> Vec<&Value> {
        match value.unmarked() {
            Value::Null => Vec::new(),
            Value::List(elements) => elements.iter().flat_map(spread).collect(),
            _ => vec![value],
        }
    }
    fn members<'v>(value: &'v Value, key: Option<&str>) -> Vec<&'v Value> {
        spread(value)
            .into_iter()
            .flat_map(|each| spread(key.map_or(each, |key| each.get(key))))
            .collect()
    }
    let json = match value.unmarked() {
        Value::String(text) => Value::from_json(text, value.is_sensitive()),
        _ => None,
    };
    match json.map_or(value, Cow::Owned) {
        Cow::Borrowed(value) => members(value, key).into_iter().map(Cow::Borrowed).collect(),
        Cow::Owned(value) => members(&value, key).into_iter().cloned().map(Cow::Owned).collect(),
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let all = |text: &str| split(text, '&').into_iter().map(Test::parse).collect();
        split(&text, ',')
            .into_iter()
            .map(all)
            .collect::<Option<_>>()
            .map(Self)
            .ok_or(format!("{text:?} is no condition"))
    }
}

/// Outside brackets.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_a_separator = |letter: char| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        depth == 0 && letter == separator
    };
    text.split(is_a_separator).map(str::trim).collect()
}

impl Test {
    fn parse(text: &str) -> Option<Self> {
        let (mut is_negated, text) =
            text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let (path, rest) = text.split_at(text.find(['[', '=', '!']).unwrap_or(text.len()));
        is_negated ^= rest.starts_with('!');
        let wanted = match rest.trim_start_matches('!').split_at_checked(1) {
            None => Wanted::Set,
            Some(("[", inner)) => {
                Wanted::Element(inner.strip_suffix(']')?.to_owned().try_into().ok()?)
            }
            Some(("=", values)) => Wanted::OneOf(
                values
                    .split('|')
                    .map(|value| WildMatch::new_case_insensitive(value.trim()))
                    .collect(),
            ),
            Some(_) => return None,
        };
        let is_a_path = !path.trim().is_empty() && !path.trim().contains([' ', ']', '|']);
        is_a_path.then(|| Self { is_negated, path: path.to_owned().into(), wanted })
    }

    fn holds(&self, element: &Value, object: &Value) -> Option<bool> {
        let values = self.path.values_in(element, object);
        let fits = |value: &Cow<'_, Value>| match &self.wanted {
            Wanted::Element(condition) => any(inside(Cow::Borrowed(value), None)
                .iter()
                .map(|inner| condition.holds_in(inner, object))),
            Wanted::Set => value.is_set(),
            Wanted::OneOf(patterns) if value.is_unknown() => {
                let is_computed = *value.unmarked() == Value::Unknown;
                (is_computed && patterns.iter().any(|pattern| pattern.pattern() == "unknown"))
                    .then_some(true)
            }
            Wanted::OneOf(patterns) => Some(
                value
                    .text()
                    .is_some_and(|text| patterns.iter().any(|pattern| pattern.matches(&text))),
            ),
        };
        let holds = match &self.wanted {
            Wanted::OneOf(patterns) if values.is_empty() => {
                Some(patterns.iter().any(|pattern| pattern.pattern() == "null"))
            }
            _ => any(values.iter().map(fits)),
        };
        holds.map(|holds| holds != self.is_negated)
    }
}

/// Undecided if none is true, and some is undecided.
fn any(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return answer,
            None => result = None,
            Some(false) => {}
        }
    }
    result
}

impl Condition {
    /// Nothing if that rests on an unknown value.
    pub fn holds(&self, object: &Value) -> Option<bool> {
        self.holds_in(object, object)
    }

    /// Paths start at an `element` of the object.
    pub fn holds_in(&self, element: &Value, object: &Value) -> Option<bool> {
        let all = |tests: &Vec<Test>| {
            any(tests.iter().map(|test| Some(!test.holds(element, object)?))).map(|fails| !fails)
        };
        any(self.0.iter().map(all))
    }

    /// Those in brackets too.
    pub fn all_paths(&self) -> Vec<&Path> {
        let inner = self.0.iter().flatten().flat_map(|test| match &test.wanted {
            Wanted::Element(condition) => condition.all_paths(),
            _ => Vec::new(),
        });
        self.paths().chain(inner).collect()
    }

    /// The paths that it starts from.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().flatten().map(|test| &test.path)
    }
}

#[test]
fn a_condition_reads_lists_json_and_unknown_values() {
    let json = r#"{"off": false, "days": 0, "tier": "Hot", "map": {"a.b": 1}, "disk": [{"keep": true}, {"size": 1}], "policy": "{\"rules\": [{\"tag\": \"any\"}]}"}"#;
    let Some(Value::Object(mut members)) = Value::from_json(json, false) else { panic!() };
    members.insert("later".to_owned(), Value::Unknown);
    for (text, expected) in [
        ("off , days , unset", Some(false)),
        ("!off & days = 0 & tier = cold|h*", Some(true)),
        ("unset != false & unset = null & off != null", Some(true)),
        ("unset = *", Some(false)),
        ("disk[keep != true & size & /tier]", Some(true)),
        ("!disk[keep & size]", Some(true)),
        ("policy.rules.tag = any & policy[rules[tag]]", Some(true)),
        ("later.inner = 1", None),
        ("later = unknown & map.a.b = 1", Some(true)),
        ("later & off", Some(false)),
        ("later , tier", Some(true)),
    ] {
        let condition = Condition::try_from(text.to_owned()).unwrap();
        assert_eq!(condition.holds(&Value::Object(members.clone())), expected, "{text}");
    }
    for text in ["", "a[b", "a b", "a &", "a < 1"] {
        assert!(Condition::try_from(text.to_owned()).is_err(), "{text}");
    }
}
