//! The values that an object cannot change without being replaced, spelled as its provider compares them.

use super::outline::Outline;
use crate::base::address::Address;
use crate::base::digest::Digest;
use crate::knowledge::forcing::{self, Argument};
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::{Data, Doubts, Fields, Symbol, Value};

const DIGEST_BYTES: usize = 6;
const LONGEST_SHOWN: usize = 120;
/// Thousands of instances may share a larger value. It counts as unknown.
const MOST_VALUES: usize = 500;

/// An argument that is unset, or has its default, has no pin.
#[derive(Clone, Default, PartialEq)]
pub struct Pin {
    pub path: String,
    /// A digest of what the code tells.
    pub known: String,
    /// A digest of the rest, if there is any. An object's id counts as told.
    pub unknown: String,
    pub shown: Option<String>,
    /// Those whose computed attributes it is made from.
    pub objects: Vec<Address>,
    /// It may be null, or not use those objects after all.
    pub is_loose: bool,
    pub is_secret: bool,
}

pub struct Pinner<'a> {
    pub outline: &'a Outline,
    pub doubts: &'a Doubts,
    pub is_doubtful: &'a dyn Fn(&str) -> bool,
}

impl Pinner<'_> {
    pub fn pins(&self, resource_type: &str, arguments: &Fields) -> Vec<Pin> {
        let forcing = forcing::of(resource_type).into_iter().flat_map(|table| table.forcing());
        forcing.filter_map(|argument| self.pin(resource_type, argument, arguments)).collect()
    }

    fn pin(&self, resource_type: &str, argument: &Argument, arguments: &Fields) -> Option<Pin> {
        let mut found = values_at(arguments, argument.path);
        found.retain(|value| !is_unset(value, argument));
        found.first()?;
        let path = argument.path.to_owned();
        if argument.is_block() && found.iter().all(|value| value.as_symbol().is_none()) {
            let number = found
                .iter()
                .map(|value| value.elements().map_or(1, <[_]>::len))
                .sum::<usize>()
                .to_string();
            return Some(Pin {
                path,
                known: digest([&number]),
                shown: Some(number),
                ..Pin::default()
            });
        }
        let mut speller = Speller {
            outline: self.outline,
            argument,
            room: MOST_VALUES,
            unknown: Vec::new(),
            objects: Vec::new(),
            is_loose: false,
        };
        let known = digest(speller.all(found.iter().copied()));
        let Speller { room, mut unknown, mut objects, is_loose, .. } = speller;
        if room == 0 {
            // With nothing of its value, it counts as unchanged.
            return Some(Pin { path, unknown: "?".to_owned(), ..Pin::default() });
        }
        unknown.sort();
        objects.sort();
        objects.dedup();
        let top = arguments.get(argument.path.split('.').next()?)?;
        let is_secret = top.sensitive || found.iter().any(|value| value.holds_a_secret());
        let is_public = !is_secret
            && naming::role(resource_type, &Vec::from_iter(argument.path.split('.')))
                != Role::Content
            && !found.iter().any(|value| self.doubts.touch(value));
        let shown = match found[..] {
            [value] if is_public => self.shown(value).filter(|text| text.len() <= LONGEST_SHOWN),
            _ => None,
        };
        let unknown = if unknown.is_empty() { String::new() } else { digest(unknown) };
        Some(Pin { path, known, unknown, shown, objects, is_loose, is_secret })
    }

    /// As JSON. The keys of a map, and a URL, may hold a secret.
    fn shown(&self, value: &Value) -> Option<String> {
        let text = |text: &str| {
            Some(serde_json::Value::from(text).to_string())
                .filter(|_| !text.contains("://") && !(self.is_doubtful)(text))
        };
        match &value.data {
            Data::Bool(flag) => Some(flag.to_string()),
            Data::Number(number) => Some(number.to_string()),
            Data::String(plain) if plain.parse::<u32>().is_ok() => Some(plain.to_string()),
            Data::String(plain) => text(plain),
            Data::Symbol(symbol) if symbol.term.is_template() => text(&symbol.term.label()),
            Data::Symbol(symbol) => {
                (!symbol.has_text && !symbol.term.quotes_text()).then(|| symbol.term.label())
            }
            _ => Some(format!(
                "[{}]",
                value
                    .elements()?
                    .iter()
                    .map(|element| self.shown(element))
                    .collect::<Option<Vec<_>>>()?
                    .join(", ")
            )),
        }
    }
}

/// In each of the nested blocks on the way. An unknown number of those stands for what is in them.
pub fn values_at<'v>(fields: &'v Fields, path: &str) -> Vec<&'v Value> {
    let mut names = path.split('.');
    let top = names.next().and_then(|name| fields.get(name));
    names.fold(Vec::from_iter(top), |outer, name| {
        let blocks = outer
            .into_iter()
            .flat_map(|value| value.elements().unwrap_or(std::slice::from_ref(value)));
        blocks
            .filter_map(|block| {
                block.as_symbol().map(|_| block).or_else(|| block.fields()?.get(name))
            })
            .collect()
    })
}

fn is_unset(value: &Value, argument: &Argument) -> bool {
    let text = match &value.data {
        Data::Symbol(_) => return false,
        Data::Bool(flag) => flag.to_string(),
        Data::Number(number) => number.to_string(),
        Data::String(text) => argument.normalized(text),
        _ if value.children().all(Value::is_null) => {
            return !argument.is_block() || value.fields().is_none();
        }
        _ => Vec::from_iter(value.children().map(|element| element.as_str().unwrap_or("?")))
            .join("\",\""),
    };
    match argument.default {
        _ if text.is_empty() && value.as_str().is_some() => true,
        Some(default) => {
            argument.normalized(default.replace("\", \"", "\",\"").trim_matches(['"', '[', ']']))
                == text
        }
        None => !argument.is_computed() && ["false", "0"].contains(&text.as_str()),
    }
}

fn digest(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    Digest::new().with(texts).hex(DIGEST_BYTES)
}

struct Speller<'a> {
    outline: &'a Outline,
    argument: &'a Argument,
    room: usize,
    unknown: Vec<String>,
    objects: Vec<Address>,
    is_loose: bool,
}

impl Speller<'_> {
    fn all<'v>(&mut self, values: impl Iterator<Item = &'v Value>) -> Vec<String> {
        let mut texts = Vec::from_iter(values.take(self.room).map(|value| self.spell(value)));
        if !self.argument.is_ordered() {
            texts.sort();
            texts.dedup();
        }
        texts
    }

    fn spell(&mut self, value: &Value) -> String {
        self.room = self.room.saturating_sub(1);
        match &value.data {
            Data::Null(_) => String::new(),
            Data::Bool(flag) => flag.to_string(),
            Data::Number(number) => number.to_string(),
            Data::String(text) => {
                let json = text
                    .trim_start()
                    .starts_with(['{', '['])
                    .then(|| serde_json::from_str::<serde_json::Value>(text).ok());
                json.flatten()
                    .map_or_else(|| self.argument.normalized(text), |json| json.to_string())
            }
            Data::Symbol(symbol) => self.symbol(symbol),
            Data::List(_, all) | Data::Set(_, all) | Data::Tuple(all) => {
                format!("{:?}", self.all(all.iter()))
            }
            Data::Map(_, fields) | Data::Object(fields) => {
                let set = fields.iter().filter(|(_, field)| !field.is_null()).take(self.room);
                format!("{:?}", Vec::from_iter(set.map(|(name, field)| (name, self.spell(field)))))
            }
        }
    }

    fn symbol(&mut self, symbol: &Symbol) -> String {
        let (mut text, mut is_set) = (String::new(), symbol.has_text);
        for part in symbol.term.parts() {
            if let Some(literal) = part.as_text() {
                text += literal;
                continue;
            }
            let (instances, attribute) = (part.objects(), part.attribute_read());
            text += "${}";
            let code = instances.first().and_then(|object| self.outline.code(object));
            // What the code sets stays known through a replacement.
            let is_configured =
                code.zip(attribute).is_some_and(|(code, name)| code.arguments.contains(name));
            self.objects.extend(instances.iter().copied().filter(|_| !is_configured).cloned());
            // An unknown condition may choose something else.
            let is_straight = attribute.is_some() || !part.may_use_inputs();
            self.is_loose |= !instances.is_empty() && !is_straight;
            is_set |= !instances.is_empty() && !is_configured;
            if is_configured || !attribute.is_some_and(|name| naming::HANDLES.contains(&name)) {
                self.unknown.push(part.shape());
            }
        }
        self.is_loose |= !is_set;
        self.argument.normalized(&text)
    }
}
