//! The code that a block's new keys call for: its `for_each`, and the ways to find an instance by
//! its old position.

use std::cell::Cell;

use super::code::{Code, INDEX, call};
use super::family::{Member, chained};
use super::keys::Key;
use super::repetition::{Length, Repetition, as_loop};
use super::text::{Snippet, grouped, one_line, squeezed};
use crate::config::{self, Kind};
use crate::syntax::{Expr, ExprKind, UnaryOperator};

/// References that would repeat more code than this get the keys from a local value.
const LONGEST_REPEATED: usize = 64;

/// Writes a part of the old code as it must be after the migration.
pub type Render<'r> = &'r dyn Fn(&Expr) -> String;
pub type Patterns = Vec<(String, String)>;

pub struct Scheme<'a> {
    pub member: Member<'a>,
    pub key: Key,
    /// Blocks that agree on this have the same key at the same position.
    pub lineage: (String, String),
    /// The name of a local value for the keys in their old order, and whether anything reads it.
    pub local: String,
    pub is_local_used: Cell<bool>,
}

/// `for VARIABLES in COLLECTION : ... FILTER`, with the new key in terms of those variables.
struct Loop {
    variables: String,
    collection: String,
    filter: String,
    key: String,
}

/// The new `for_each`, and what changes in the block's own arguments.
pub struct Own {
    pub for_each: String,
    pub patterns: Patterns,
}

impl Loop {
    fn list(&self, value: &str) -> String {
        format!("[for {} in {} : {value}{}]", self.variables, self.collection, self.filter)
    }

    fn map(&self, key: &str, value: &str) -> String {
        format!(
            "{{ for {} in {} : {key} => {value}{} }}",
            self.variables, self.collection, self.filter
        )
    }
}

fn patterns<const N: usize>(pairs: [(String, &str); N]) -> Patterns {
    pairs.map(|(from, to)| (squeezed(&from), to.to_owned())).into()
}

/// The two ways to take a list's element at the block's own position.
fn element_patterns(list: &str, replacement: &str) -> Patterns {
    patterns([
        (format!("{list}[{INDEX}]"), replacement),
        (format!("element({list}, {INDEX})"), replacement),
    ])
}

impl<'a> Scheme<'a> {
    pub fn new(code: &Code<'a>, member: Member<'a>, key: Key, local: String) -> Self {
        let lineage = (member.repetition.positions(code), squeezed(&key.snippet.text));
        Self { member, key, lineage, local, is_local_used: Cell::new(false) }
    }

    /// All instances as the old code saw them, with `steps` applied to each.
    pub fn all(&self, code: &Code<'a>, steps: &str, render: Render<'_>) -> String {
        let address = self.member.address();
        match &self.member.repetition {
            Repetition::Counted(length) => {
                let each = self.ordered(code, length, render);
                each.list(&format!("{address}[{}]{steps}", each.key))
            }
            Repetition::Keyed(_) => {
                let (each, old_key, _) = self.entries(code, render);
                each.map(&old_key, &format!("{address}[{}]{steps}", each.key))
            }
        }
    }

    /// The new keys in the old order.
    pub fn keys(&self, code: &Code<'a>, length: &Length<'a>, render: Render<'_>) -> String {
        let each = self.ordered(code, length, render);
        if each.key == each.variables && each.filter.is_empty() {
            each.collection
        } else {
            each.list(&each.key)
        }
    }

    /// The new key of the instance that had this index or key.
    pub fn key_at(&self, code: &Code<'a>, old: &str, render: Render<'_>) -> String {
        let Repetition::Counted(length) = &self.member.repetition else {
            let (each, old_key, value) = self.entries(code, render);
            let index = old.trim_matches('"');
            if each.variables == format!("{old_key}, {value}")
                && each.filter.is_empty()
                && index.parse::<usize>().is_ok()
                && self.is_inline(code)
            {
                return self.key.snippet.with(&patterns([
                    ("each.value".to_owned(), &format!("{}[{index}]", each.collection)),
                    ("each.key".to_owned(), old),
                ]));
            }
            return format!("{}[{old}]", each.map(&old_key, &each.key));
        };
        let by_element = length
            .collection
            .and_then(|list| self.by_element(code, list, &format!("{}[{old}]", render(list))));
        // `element` wraps around, where the old index would have failed.
        let spelling = squeezed(&self.key.snippet.text);
        let is_direct = !spelling.contains("element(")
            && !spelling.replace(&format!("[{INDEX}]"), "").contains(INDEX);
        by_element
            .or_else(|| is_direct.then(|| self.key_with_index(old)))
            .unwrap_or_else(|| format!("{}[{old}]", self.keys(code, length, render)))
    }

    fn key_with_index(&self, index: &str) -> String {
        self.key.snippet.with(&patterns([(INDEX.to_owned(), index)]))
    }

    /// The key in terms of an element of the list, if it needs no position.
    fn by_element(&self, code: &Code<'a>, list: &Expr, element: &str) -> Option<String> {
        let key = self.key.snippet.with(&element_patterns(code.text(list), element));
        (!key.contains(INDEX) || element.contains(INDEX))
            .then_some(key)
            .filter(|key| *key != self.key.snippet.text)
    }

    fn is_keyed_by_map(&self, code: &Code<'a>, map: &Expr) -> bool {
        self.key
            .snippet
            .with(&element_patterns(&format!("keys({})", code.text(map)), ""))
            .is_empty()
    }

    /// A loop over the list itself, which is what a person would write.
    fn over_elements(
        &self,
        code: &Code<'a>,
        length: &Length<'a>,
        render: Render<'_>,
    ) -> Option<Loop> {
        let list = length.collection.filter(|_| length.is_always_readable(code))?;
        let filter = condition(length, render)
            .map(|condition| format!(" if {condition}"))
            .unwrap_or_default();
        let collection = one_line(render(list));
        if self.is_keyed_by_map(code, list) {
            let name = code.fresh(&["key", "name"]);
            return Some(Loop {
                variables: name.clone(),
                collection: format!("keys({collection})"),
                filter,
                key: name,
            });
        }
        let name = code.fresh(&[&singular(code, list), "item"]);
        Some(Loop { key: self.by_element(code, list, &name)?, variables: name, collection, filter })
    }

    fn over_range(&self, code: &Code<'a>, length: &Length<'a>, render: Render<'_>) -> Loop {
        let index = code.fresh(&["i", "index"]);
        let collection = format!("range({})", one_line(render(length.written.bare())));
        Loop {
            key: self.key_with_index(&index),
            variables: index,
            collection,
            filter: String::new(),
        }
    }

    fn ordered(&self, code: &Code<'a>, length: &Length<'a>, render: Render<'_>) -> Loop {
        let each = self
            .over_elements(code, length, render)
            .unwrap_or_else(|| self.over_range(code, length, render));
        if each.collection.len() + each.filter.len() + each.key.len() <= LONGEST_REPEATED {
            return each;
        }
        self.is_local_used.set(true);
        let name = code.fresh(&["key", "name"]);
        Loop {
            variables: name.clone(),
            collection: format!("local.{}", self.local),
            filter: String::new(),
            key: name,
        }
    }

    pub fn local_value(&self, code: &Code<'a>, render: Render<'_>) -> Option<String> {
        let Repetition::Counted(length) = &self.member.repetition else { return None };
        let each = self
            .over_elements(code, length, render)
            .unwrap_or_else(|| self.over_range(code, length, render));
        self.is_local_used.get().then(|| each.list(&each.key))
    }

    /// For a block that reads nothing but its element.
    pub fn without_position(&self, code: &Code<'a>, render: Render<'_>) -> Option<Own> {
        let Repetition::Counted(length) = &self.member.repetition else { return None };
        let (each, list) = (self.over_elements(code, length, render)?, length.collection?);
        let (written, collection) = (code.text(list), one_line(render(list)));
        let switched = |empty: &str| match condition(length, render) {
            Some(condition) => format!("{condition} ? {collection} : {empty}"),
            None => collection.clone(),
        };
        if self.is_keyed_by_map(code, list) {
            let [key, value] =
                [["key", "name"], ["value", "item"]].map(|wishes| code.fresh(&wishes));
            let whole = Loop {
                variables: format!("{key}, {value}"),
                collection: collection.clone(),
                ..each
            };
            let mut own = [("keys", "each.key"), ("values", "each.value")]
                .map(|(part, each)| element_patterns(&format!("{part}({written})"), each))
                .concat();
            let lookups = own[..2].iter().flat_map(|(key, _)| {
                [format!("{written}[{key}]"), format!("lookup({written},{key})")]
            });
            own.extend(
                lookups
                    .map(|lookup| (squeezed(&lookup), "each.value".to_owned()))
                    .collect::<Vec<_>>(),
            );
            return Some(Own {
                for_each: if whole.filter.is_empty() {
                    collection
                } else {
                    whole.map(&key, &value)
                },
                patterns: own,
            });
        }
        Some(if each.key == each.variables && self.key.fitness.is_text {
            Own {
                for_each: format!("toset({})", switched("[]")),
                patterns: element_patterns(written, "each.key"),
            }
        } else {
            Own {
                for_each: each.map(&each.key, &each.variables),
                patterns: element_patterns(written, "each.value"),
            }
        })
    }

    /// `each.value` is the old index. Under `for_each`, the values stay and `each.key` is looked up.
    pub fn with_position(&self, code: &Code<'a>, render: Render<'_>) -> Own {
        let Repetition::Counted(length) = &self.member.repetition else {
            return self.rekeyed(code, render);
        };
        let index = code.fresh(&["i", "index"]);
        let mut own = patterns([(INDEX.to_owned(), "each.value")]);
        let each = match self.over_elements(code, length, render) {
            _ if self.is_local_used.get() => self.ordered(code, length, render),
            Some(each) => each,
            None => self.over_range(code, length, render),
        };
        if self.key.fitness.is_text {
            own.push((squeezed(&self.key.snippet.text), "each.key".to_owned()));
            let list = length
                .collection
                .filter(|list| self.by_element(code, list, "").is_some_and(|key| key.is_empty()));
            own.extend(
                list.into_iter().flat_map(|list| element_patterns(code.text(list), "each.key")),
            );
        }
        let variables = if each.variables == index {
            index.clone()
        } else {
            format!("{index}, {}", each.variables)
        };
        let each = Loop { variables, ..each };
        Own { for_each: each.map(&each.key, &index), patterns: own }
    }

    /// The `for_each` that the keys come from, through any `for_each = block`.
    fn origin(&self, code: &Code<'a>) -> Option<&'a Expr> {
        let parent =
            |collection: &&'a Expr| chained(code, &Repetition::Keyed(collection))?.get("for_each");
        std::iter::successors(self.member.definition.get("for_each"), parent)
            .take(16)
            .last()
            .map(Expr::bare)
    }

    fn is_inline(&self, code: &Code<'a>) -> bool {
        self.origin(code).and_then(as_loop).is_some()
    }

    /// The loop of an old `for_each`, with its old key and its value.
    fn entries(&self, code: &Code<'a>, render: Render<'_>) -> (Loop, String, String) {
        let origin = self.origin(code);
        let (each, old_key, value) = match origin.and_then(as_loop) {
            Some((each, old_key)) => {
                let names =
                    each.key_name.iter().chain([&each.value_name]).map(|name| name.text.as_str());
                let filter = each
                    .condition
                    .as_ref()
                    .map(|condition| format!(" if {}", one_line(render(condition))))
                    .unwrap_or_default();
                let old_key =
                    call(old_key, "tostring").and_then(<[_]>::first).unwrap_or(old_key.bare());
                let head = Loop {
                    variables: names.collect::<Vec<_>>().join(", "),
                    collection: one_line(render(&each.collection)),
                    filter,
                    key: String::new(),
                };
                (head, grouped(old_key, render(old_key)), grouped(&each.value, render(&each.value)))
            }
            None => {
                let [key, value] =
                    [["key", "position"], ["item", "value"]].map(|wishes| code.fresh(&wishes));
                let collection = origin.map(|origin| one_line(render(origin))).unwrap_or_default();
                (
                    Loop {
                        variables: format!("{key}, {value}"),
                        collection,
                        filter: String::new(),
                        key: String::new(),
                    },
                    key,
                    value,
                )
            }
        };
        let key = self.key.snippet.with(&patterns([
            ("each.value".to_owned(), &value),
            ("each.key".to_owned(), &old_key),
        ]));
        (Loop { key, ..each }, old_key, value)
    }

    fn rekeyed(&self, code: &Code<'a>, render: Render<'_>) -> Own {
        let (each, old_key, value) = self.entries(code, render);
        let mut own = patterns([(
            "each.key".to_owned(),
            &format!("tostring({}[each.key])", each.map(&each.key, &old_key)),
        )]);
        if let Some(parent) = chained(code, &self.member.repetition) {
            return Own { for_each: parent.address.clone(), patterns: own };
        }
        let (index, element) = each.variables.split_once(", ").unwrap_or(("", &each.variables));
        if (index, element) == (old_key.as_str(), value.as_str()) {
            own.extend(patterns([(format!("{}[each.key]", each.collection), "each.value")]));
        }
        let mentions_index = |text: &String| {
            Snippet::parse(text.trim_start_matches(" if ")).is_some_and(|snippet| {
                let mut found = false;
                snippet.expr.walk(&mut |inner| {
                    found |= matches!(&inner.kind, ExprKind::Variable(name) if name == index)
                });
                found
            })
        };
        let needs_index = [&each.key, &value, &each.filter].into_iter().any(mentions_index);
        let is_a_set = self.is_inline(code)
            && each.key == element
            && value == element
            && each.filter.is_empty()
            && self.key.fitness.is_text;
        let for_each = match (is_a_set, needs_index) {
            (true, _) => format!("toset({})", each.collection),
            (false, true) => each.map(&each.key, &value),
            (false, false) => Loop {
                variables: element.to_owned(),
                collection: each.collection.clone(),
                filter: each.filter.clone(),
                key: String::new(),
            }
            .map(&each.key, &value),
        };
        Own { for_each, patterns: own }
    }
}

/// All the switches as one condition.
fn condition(length: &Length<'_>, render: Render<'_>) -> Option<String> {
    let is_alone = length.switches.len() == 1;
    let term = |&(switch, is_on): &(&Expr, bool)| match &switch.kind {
        ExprKind::Unary(UnaryOperator::Not, inner) if !is_on => render(inner),
        ExprKind::Binary(..) if is_on && is_alone => one_line(render(switch)),
        _ => {
            format!("{}{}", if is_on { "" } else { "!" }, grouped(switch, one_line(render(switch))))
        }
    };
    (!length.switches.is_empty())
        .then(|| length.switches.iter().map(term).collect::<Vec<_>>().join(" && "))
}

/// `user` for `var.team_users`.
fn singular(code: &Code<'_>, list: &Expr) -> String {
    let references = config::references_in(list);
    let named = references.first().and_then(|reference| code.module.definition(&reference.address));
    let name = named
        .filter(|definition| matches!(definition.kind, Kind::Variable | Kind::Local))
        .map_or("", |definition| definition.name());
    let word = name.rsplit(['_', '-']).next().unwrap_or_default();
    let plurals = [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ss", ""), ("s", "")];
    let (stem, ending) = plurals
        .into_iter()
        .find_map(|(plural, ending)| Some((word.strip_suffix(plural)?, ending)))
        .unwrap_or_default();
    if stem.starts_with(char::is_alphabetic) && !word.ends_with("ss") {
        format!("{stem}{ending}")
    } else {
        "item".to_owned()
    }
}
