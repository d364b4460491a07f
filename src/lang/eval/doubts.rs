//! The values that may be secrets although the code does not say so.
//!
//! A provider may mark any attribute as sensitive, and guard has no schemas. So what is read through
//! an attribute of a provider's object is in doubt, and so is all that is made from it. It still
//! evaluates like any other value: it is only never shown.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::{Data, Expanded, Fields, Symbol, Value};
use crate::knowledge::naming::{self, Role};
use crate::knowledge::secrecy::is_plain;

#[derive(Clone, Default)]
pub struct Doubts {
    /// The strings in doubt, by their place in memory. An equal string from another source is not
    /// among them, so reading the tag "prod" casts no doubt on every name made from "prod".
    strings: HashMap<*const u8, Rc<str>>,
    /// A number has no place of its own.
    numbers: HashSet<String>,
    /// Terraform accepts no secret as a key, and prints every key.
    keys: HashSet<Rc<str>>,
    /// The copy that stands for a string or a map once it is read, beside the original.
    copies: HashMap<(*const u8, String), [Value; 2]>,
}

impl Doubts {
    /// What reading an argument of a resource or a data source gives.
    pub(super) fn read(&mut self, object: &Symbol, name: &str, argument: Value) -> Value {
        let ty = object.term.resource_type().unwrap_or_default();
        // This built-in resource marks nothing, and another root's outputs come with their marks.
        if ty == "terraform_data" || (ty, name) == ("terraform_remote_state", "outputs") {
            argument
        } else {
            self.doubted(ty, &[name], argument)
        }
    }

    fn doubted(&mut self, ty: &str, path: &[&str], value: Value) -> Value {
        if naming::is_public(ty, path) {
            return value;
        }
        let is_content = naming::role(ty, path) == Role::Content;
        let place = match &value.data {
            Data::String(text) if is_content || !is_plain(text) => text.as_ptr(),
            Data::Map(_, fields) | Data::Object(fields) => Rc::as_ptr(fields).cast(),
            Data::Number(number) => {
                let text = number.to_string();
                self.numbers.extend((is_content || !is_plain(&text)).then_some(text));
                return value;
            }
            _ => return value.in_doubt(),
        };
        let key = (place, format!("{ty}.{}", path.join(".")));
        if let Some([copy, _]) = self.copies.get(&key) {
            return Value { data: copy.data.clone(), ..value };
        }
        let mut copied = |fields: &Fields| {
            let fields = fields.iter().map(|(name, field)| {
                (name.clone(), self.doubted(ty, &[path, &[name]].concat(), field.clone()))
            });
            Rc::new(fields.collect())
        };
        let data = match &value.data {
            Data::Map(element, fields) => Data::Map(element.clone(), copied(fields)),
            Data::Object(fields) => Data::Object(copied(fields)),
            _ => {
                let copy: Rc<str> = value.as_str().unwrap_or_default().into();
                self.strings.insert(copy.as_ptr(), copy.clone());
                Data::String(copy)
            }
        };
        let copy = Value { data, ..value };
        self.copies.insert(key, [copy.clone(), value]);
        copy
    }

    pub(super) fn follow_call(&mut self, name: &str, arguments: &[Value], result: Value) -> Value {
        if let ("lookup", [object, key, ..]) = (name, arguments)
            && let (Some(object), Some(key)) = (object.as_symbol(), key.as_str())
            && object.known.as_ref().is_some_and(|known| known.contains_key(key))
        {
            return self.read(object, key, result);
        }
        self.follow(arguments, result)
    }

    /// Casts doubt on what an operation has made, if any of its operands is in doubt.
    pub(super) fn follow(&mut self, operands: &[Value], result: Value) -> Value {
        let is_harmless = match &result.data {
            Data::Null(_) | Data::Bool(_) => true,
            Data::Number(number) => is_plain(&number.to_string()),
            _ => false,
        };
        let has_doubts = !(self.strings.is_empty() && self.numbers.is_empty());
        if is_harmless || !has_doubts || !operands.iter().any(|operand| self.touch(operand)) {
            return result;
        }
        let mut passed_on = HashSet::default();
        for operand in operands {
            each_string(operand, &mut |text| {
                passed_on.insert(text.as_ptr());
            });
        }
        each_string(&result, &mut |text| {
            if !passed_on.contains(&text.as_ptr()) && !is_plain(text) {
                self.strings.insert(text.as_ptr(), text.clone());
            }
        });
        self.numbers.extend(result.as_number().map(ToString::to_string));
        result.in_doubt()
    }

    pub(super) fn accept_as_key(&mut self, key: &Rc<str>) {
        self.keys.insert(key.clone());
    }

    /// Whether the value, or anything in it, was read through an attribute or made from such a value.
    pub fn touch(&self, value: &Value) -> bool {
        match &value.data {
            Data::String(text) => self.holds(text),
            Data::Number(number) => {
                !self.numbers.is_empty() && self.numbers.contains(&number.to_string())
            }
            Data::Symbol(symbol) => symbol.is_in_doubt,
            _ => value.children().any(|child| self.touch(child)),
        }
    }

    fn holds(&self, text: &str) -> bool {
        (self.strings.contains_key(&text.as_ptr()) || self.numbers.contains(text))
            && !self.keys.contains(text)
    }

    /// The texts to show nowhere, not even in the block that was given them. One that reaches an
    /// object's name by another road is left out.
    pub fn texts(&self, blocks: &[Expanded<'_>]) -> HashSet<String> {
        let strings = self.strings.values().map(ToString::to_string);
        let mut texts: HashSet<String> = strings.chain(self.numbers.iter().cloned()).collect();
        texts.retain(|text| !self.keys.contains(text.as_str()));
        for block in blocks.iter().filter(|block| !block.address.is_data_source()) {
            let arguments = block.instances.iter().flat_map(|instance| &*instance.arguments);
            for (name, argument) in arguments.take(if texts.is_empty() { 0 } else { usize::MAX }) {
                if let Some(text) = argument.as_str()
                    && texts.contains(text)
                    && !self.holds(text)
                    && naming::is_public(block.address.resource_type(), &[name])
                {
                    texts.remove(text);
                }
            }
        }
        texts
    }
}

/// The keys of maps too.
fn each_string(value: &Value, visit: &mut impl FnMut(&Rc<str>)) {
    if let Data::String(text) = &value.data {
        visit(text);
    }
    value.fields().into_iter().flat_map(Fields::keys).for_each(&mut *visit);
    value.children().for_each(|child| each_string(child, visit));
}
