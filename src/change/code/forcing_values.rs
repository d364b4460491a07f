//! The values of the arguments that can force a replacement, and whether an edit of one does.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::outline::Outline;
use crate::base::address::Address;
use crate::knowledge::forcing::{self, Argument, Effect};
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::{Data, Doubts, Fields, Symbol, Value};

const LONGEST_SHOWN: usize = 120;
const LONGEST_TEMPLATE: usize = 400;
/// Thousands of instances may share a larger value. It counts as unknown.
const MOST_VALUES: usize = 500;

/// The value of an argument that can force a replacement, normalized as the provider compares it.
/// An argument that is unset, or has its default, has none.
#[derive(Clone, Default, PartialEq)]
pub struct ForcingValue {
    pub path: &'static str,
    /// A hash of the known parts.
    pub known: u64,
    /// A hash of the unknown parts, if there are any. An object's id counts as known.
    pub unknown: Option<u64>,
    pub shown: Option<String>,
    /// The objects whose computed attributes it is made from.
    pub objects: Vec<Address>,
    /// It may be null, or not use those objects after all.
    pub is_uncertain: bool,
    pub is_secret: bool,
    /// If it is one text.
    pub template: Option<Template>,
}

/// A text, as its known pieces and the unknown parts between them.
#[derive(Clone, PartialEq)]
pub struct Template {
    pieces: Vec<String>,
    holes: Vec<String>,
}

impl Template {
    fn of(value: &Value, argument: &Argument) -> Option<Self> {
        let (mut pieces, mut holes) = (vec![String::new()], Vec::new());
        match &value.data {
            // JSON has many spellings.
            Data::String(text) if text.len() <= LONGEST_TEMPLATE && !text.contains(['{', '[']) => {
                pieces = vec![argument.normalized(text)];
            }
            // Where only what follows the last slash counts, an unknown part may hide the rest.
            Data::Symbol(symbol) if argument.normalized("a/b") != "b" => {
                for part in symbol.term.parts() {
                    match part.as_text() {
                        Some(text) if text.contains(['{', '[']) => return None,
                        Some(text) => *pieces.last_mut()? += &argument.normalized(text),
                        None => {
                            holes.push(part.with_addresses(&part.objects()));
                            pieces.push(String::new());
                        }
                    }
                }
            }
            _ => return None,
        }
        Some(Self { pieces, holes })
    }

    /// Whether the two differ whatever their unknown parts are.
    fn always_differs(&self, other: &Self) -> bool {
        let clash = |one: &Self, other: &Self| {
            let length = |text: &Self| text.pieces.iter().map(String::len).sum::<usize>();
            let uses =
                |text: &Self, hole: &String| text.holes.iter().filter(|own| *own == hole).count();
            let is_longer = length(one) > length(other)
                && other.holes.iter().all(|hole| uses(one, hole) >= uses(other, hole));
            let lacks_a_piece = other.holes.is_empty()
                && one.pieces.iter().any(|piece| !other.pieces[0].contains(piece));
            is_longer || lacks_a_piece
        };
        let starts = self.pieces.first().zip(other.pieces.first());
        let ends = self.pieces.last().zip(other.pieces.last());
        starts.is_some_and(|(own, other)| !own.starts_with(other) && !other.starts_with(own))
            || ends.is_some_and(|(own, other)| !own.ends_with(other) && !other.ends_with(own))
            || clash(self, other)
            || clash(other, self)
    }
}

pub struct ForcingReader<'a> {
    pub outline: &'a Outline,
    pub doubts: &'a Doubts,
    pub is_doubtful: &'a dyn Fn(&str) -> bool,
}

impl ForcingReader<'_> {
    pub fn values(&self, resource_type: &str, arguments: &Fields) -> Vec<ForcingValue> {
        let forcing = forcing::of(resource_type).into_iter().flat_map(|table| table.forcing());
        forcing.filter_map(|argument| self.value(resource_type, argument, arguments)).collect()
    }

    fn value(
        &self,
        resource_type: &str,
        argument: &Argument,
        arguments: &Fields,
    ) -> Option<ForcingValue> {
        let mut found = values_at(arguments, argument.path);
        found.retain(|value| !is_unset(value, argument));
        found.first()?;
        let path = argument.path;
        if argument.is_block() && found.iter().all(|value| value.as_symbol().is_none()) {
            let number = found
                .iter()
                .map(|value| value.elements().map_or(1, <[_]>::len))
                .sum::<usize>()
                .to_string();
            return Some(ForcingValue {
                path,
                known: hash(std::slice::from_ref(&number)),
                shown: Some(number),
                ..ForcingValue::default()
            });
        }
        let mut normalizer = Normalizer {
            outline: self.outline,
            argument,
            room: MOST_VALUES,
            unknown: Vec::new(),
            objects: Vec::new(),
            is_uncertain: false,
        };
        let known = hash(&normalizer.all(found.iter().copied()));
        let Normalizer { room, mut unknown, mut objects, is_uncertain, .. } = normalizer;
        if room == 0 {
            // Too large to compare, so it counts as unchanged.
            return Some(ForcingValue { path, unknown: Some(0), ..ForcingValue::default() });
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
        let unknown = (!unknown.is_empty()).then(|| hash(&unknown));
        let template = if let [only] = found[..] { Template::of(only, argument) } else { None };
        Some(ForcingValue {
            path,
            known,
            unknown,
            shown,
            objects,
            is_uncertain,
            is_secret,
            template,
        })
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

fn hash(texts: &[String]) -> u64 {
    FixedState::default().hash_one(texts)
}

struct Normalizer<'a> {
    outline: &'a Outline,
    argument: &'a Argument,
    room: usize,
    unknown: Vec<String>,
    objects: Vec<Address>,
    is_uncertain: bool,
}

impl Normalizer<'_> {
    fn all<'v>(&mut self, values: impl Iterator<Item = &'v Value>) -> Vec<String> {
        let mut texts = Vec::from_iter(values.take(self.room).map(|value| self.normalize(value)));
        if !self.argument.is_ordered() {
            texts.sort();
            texts.dedup();
        }
        texts
    }

    fn normalize(&mut self, value: &Value) -> String {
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
                format!(
                    "{:?}",
                    Vec::from_iter(set.map(|(name, field)| (name, self.normalize(field))))
                )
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
            // An input may choose something other than the objects.
            let is_direct = attribute.is_some() || !part.may_use_inputs();
            self.is_uncertain |= !instances.is_empty() && !is_direct;
            is_set |= !instances.is_empty() && !is_configured;
            if is_configured || !attribute.is_some_and(|name| naming::HANDLES.contains(&name)) {
                self.unknown.push(part.shape());
            }
        }
        self.is_uncertain |= !is_set;
        self.argument.normalized(&text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chance {
    Maybe,
    Certain,
}

impl Chance {
    pub fn at_most_maybe_if(self, is_in_doubt: bool) -> Self {
        if is_in_doubt { Self::Maybe } else { self }
    }
}

/// Nothing if the code does not tell.
fn differ(old: &ForcingValue, new: &ForcingValue, objects: &[&Address]) -> Option<bool> {
    let has_same_objects = old.objects.iter().eq(objects.iter().copied());
    // Two objects have two ids, but may share any other attribute, and a text may normalize an id.
    let is_comparable = old.unknown == new.unknown
        && (has_same_objects
            || (old.unknown.is_none() && old.objects.is_empty() == objects.is_empty()));
    if is_comparable {
        return Some(!(old.known == new.known && has_same_objects));
    }
    old.template.as_ref()?.always_differs(new.template.as_ref()?).then_some(true)
}

/// Whether the argument is written in another way, and only its unknown values could say if that forces.
pub fn is_undecided(
    argument: &Argument,
    old: Option<&ForcingValue>,
    new: Option<&ForcingValue>,
    objects: &[&Address],
) -> bool {
    match (old, new) {
        (Some(old), Some(new)) => {
            argument.change != Effect::Never && differ(old, new, objects).is_none()
        }
        (None, Some(new)) => argument.add != Effect::Never && new.is_uncertain,
        (Some(old), None) => {
            argument.drop != Effect::Never && !argument.is_computed() && old.is_uncertain
        }
        (None, None) => false,
    }
}

/// `objects` are the new value's, at their old addresses. What the code does not tell is no edit.
pub fn of_values(
    argument: &Argument,
    old: Option<&ForcingValue>,
    new: Option<&ForcingValue>,
    objects: &[&Address],
) -> Option<Chance> {
    let is_surely_set = |value: &&ForcingValue| !value.is_uncertain;
    let (effect, is_a_guess) = match (old, new) {
        (Some(old), Some(new)) => differ(old, new, objects)?.then_some((argument.change, false))?,
        (None, new) => {
            let is_zero =
                matches!(new.filter(is_surely_set)?.shown.as_deref(), Some("false" | "0"));
            // The cloud may have chosen this very value.
            (!(argument.is_computed() && is_zero))
                .then_some((argument.add, argument.is_computed() || argument.may_be_implied()))?
        }
        (old, None) => old
            .filter(is_surely_set)
            .filter(|_| !argument.is_computed())
            .map(|_| (argument.drop, false))?,
    };
    let size = |value: Option<&ForcingValue>| {
        size(value.map_or(argument.default.or(Some("0")), |value| value.shown.as_deref())?)
    };
    // `6.x` is no less than `6.2`.
    let direction = size(old)
        .zip(size(new))
        .map(|(old, new)| new.iter().take(old.len()).cmp(old.iter().take(new.len())));
    let chance = match (effect, direction) {
        // Which of several blocks goes may matter.
        (Effect::Never, Some(Ordering::Less))
            if argument.is_block() && new.is_some() && argument.drop != Effect::Never =>
        {
            Chance::Maybe
        }
        (Effect::Always, _)
        | (Effect::Shrinks, Some(Ordering::Less))
        | (Effect::Grows, Some(Ordering::Greater)) => Chance::Certain,
        (Effect::Sometimes, _) | (Effect::Shrinks | Effect::Grows, None) => Chance::Maybe,
        _ => return None,
    };
    Some(chance.at_most_maybe_if(is_a_guess))
}

/// A value leaves one argument for another. Providers keep an old name beside its successor.
pub fn may_be_renamed(path: &str, old: &[ForcingValue], new: &[ForcingValue]) -> bool {
    let lacks = |values: &[ForcingValue], path: &str| values.iter().all(|value| value.path != path);
    [(old, new), (new, old)].into_iter().any(|(own, others)| {
        let value = own.iter().find(|value| value.path == path && lacks(others, path));
        value.is_some_and(|value| {
            others.iter().any(|other| other.known == value.known && lacks(own, other.path))
        })
    })
}

/// The new value is unknown until apply.
pub fn of_unknown(
    argument: &Argument,
    old: Option<&ForcingValue>,
    new: &ForcingValue,
) -> Option<Chance> {
    match if old.is_some() { argument.change } else { argument.add } {
        Effect::Never => None,
        effect => {
            Some(Chance::Certain.at_most_maybe_if(effect != Effect::Always || new.is_uncertain))
        }
    }
}

/// Of a flag, a number or a dotted version.
fn size(shown: &str) -> Option<Vec<u64>> {
    let text = shown.trim_matches('"').replace("false", "0").replace("true", "1");
    Some(Vec::from_iter(text.split('.').map_while(|part| part.parse().ok())))
        .filter(|parts| !parts.is_empty())
}
