//! New keys for a block with `count`.

use super::{KeyPatterns, Loop, Own, Render, Scheme, following, patterns};
use crate::fix::migrate::code::{INDEX, ModuleCode};
use crate::fix::migrate::repetition::{Length, OldRepetition};
use crate::fix::migrate::text::{grouped, one_line, squeezed};
use crate::lang::load::{self, Kind};
use crate::lang::syntax::{BinaryOperator, Expr, ExprKind, UnaryOperator};

/// References that would repeat more code than this get the keys from a local value.
const LONGEST_REPEATED: usize = 64;

/// The two ways to take a list's element at the block's own position.
fn element_patterns(list: &str, replacement: &str) -> KeyPatterns {
    patterns([
        (format!("{list}[{INDEX}]"), replacement),
        (format!("element({list}, {INDEX})"), replacement),
    ])
}

impl<'a> Scheme<'a> {
    /// The new keys in the old order.
    pub fn keys(&self, code: &ModuleCode<'a>, length: &Length<'a>, render: Render<'_>) -> String {
        let each = self.ordered(code, length, render);
        if each.key == each.variables && each.filter.is_empty() {
            each.collection
        } else {
            each.list(&each.key)
        }
    }

    pub(super) fn key_at_index(
        &self,
        code: &ModuleCode<'a>,
        length: &Length<'a>,
        old: &str,
        render: Render<'_>,
    ) -> String {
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
    fn by_element(&self, code: &ModuleCode<'a>, list: &Expr, element: &str) -> Option<String> {
        let key = self.key.snippet.with(&element_patterns(code.text(list), element));
        (!key.contains(INDEX) || element.contains(INDEX))
            .then_some(key)
            .filter(|key| *key != self.key.snippet.text)
    }

    fn is_keyed_by_map(&self, code: &ModuleCode<'a>, map: &Expr) -> bool {
        self.key
            .snippet
            .with(&element_patterns(&format!("keys({})", code.text(map)), ""))
            .is_empty()
    }

    /// A loop over the list itself, which is what a person would write.
    fn over_elements(
        &self,
        code: &ModuleCode<'a>,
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

    fn over_range(&self, code: &ModuleCode<'a>, length: &Length<'a>, render: Render<'_>) -> Loop {
        let index = code.fresh(&["i", "index"]);
        let collection = format!("range({})", one_line(render(length.written.bare())));
        Loop {
            key: self.key_with_index(&index),
            variables: index,
            collection,
            filter: String::new(),
        }
    }

    pub(super) fn ordered(
        &self,
        code: &ModuleCode<'a>,
        length: &Length<'a>,
        render: Render<'_>,
    ) -> Loop {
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

    pub fn local_value(&self, code: &ModuleCode<'a>, render: Render<'_>) -> Option<String> {
        let OldRepetition::Counted(length) = &self.member.repetition else { return None };
        let each = self
            .over_elements(code, length, render)
            .unwrap_or_else(|| self.over_range(code, length, render));
        self.is_local_used.get().then(|| each.list(&each.key))
    }

    /// For a block that reads nothing but its element.
    pub fn without_position(&self, code: &ModuleCode<'a>, render: Render<'_>) -> Option<Own> {
        let OldRepetition::Counted(length) = &self.member.repetition else { return None };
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
        Some(if each.key == each.variables && self.key.traits.is_text {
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

    pub(super) fn by_index(
        &self,
        code: &ModuleCode<'a>,
        length: &Length<'a>,
        render: Render<'_>,
    ) -> Own {
        let index = code.fresh(&["i", "index"]);
        let mut own = patterns([(INDEX.to_owned(), "each.value")]);
        let each = match self.over_elements(code, length, render) {
            _ if self.is_local_used.get() => self.ordered(code, length, render),
            Some(each) => each,
            None => self.over_range(code, length, render),
        };
        if self.key.traits.is_text {
            own.push((squeezed(&self.key.snippet.text), "each.key".to_owned()));
            let list = length
                .collection
                .filter(|list| self.by_element(code, list, "").is_some_and(|key| key.is_empty()));
            own.extend(
                list.into_iter().flat_map(|list| element_patterns(code.text(list), "each.key")),
            );
        }
        own.extend(following::patterns(&self.key));
        let variables = if each.variables == index {
            index.clone()
        } else {
            format!("{index}, {}", each.variables)
        };
        let each = Loop { variables, ..each };
        Own { for_each: each.map(&each.key, &index), patterns: own }
    }
}

/// All the switches as one condition.
fn condition(length: &Length<'_>, render: Render<'_>) -> Option<String> {
    let is_alone = length.switches.len() == 1;
    let term = |&(switch, is_on): &(&Expr, bool)| match &switch.kind {
        ExprKind::Unary(UnaryOperator::Not, inner) if !is_on => render(inner),
        ExprKind::Binary(operator, _) if is_on && (is_alone || *operator != BinaryOperator::Or) => {
            one_line(render(switch))
        }
        ExprKind::Unary(..) if is_on => one_line(render(switch)),
        _ => {
            format!("{}{}", if is_on { "" } else { "!" }, grouped(switch, one_line(render(switch))))
        }
    };
    (!length.switches.is_empty())
        .then(|| length.switches.iter().map(term).collect::<Vec<_>>().join(" && "))
}

/// `user` for `var.team_users` and for `var.users_on_call`.
fn singular(code: &ModuleCode<'_>, list: &Expr) -> String {
    let references = load::references_in(list);
    let named = references.first().and_then(|reference| code.module.definition(&reference.address));
    let name = named
        .filter(|definition| matches!(definition.kind, Kind::Variable | Kind::Local))
        .map_or("", |definition| definition.name());
    let plurals = [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("s", "")];
    let of_word = |(from_end, word): (usize, &str)| {
        // A short word further in front is more often an abbreviation, such as `aws`.
        let is_plural = (from_end == 0 || word.len() > 3)
            && word.starts_with(char::is_alphabetic)
            && !["ss", "us"].iter().any(|ending| word.ends_with(ending));
        let mut stems = plurals.iter().filter_map(|(plural, ending)| {
            word.strip_suffix(plural)
                .filter(|stem| !stem.is_empty())
                .map(|stem| format!("{stem}{ending}"))
        });
        stems.next().filter(|_| is_plural)
    };
    name.rsplit(['_', '-']).enumerate().find_map(of_word).unwrap_or_else(|| "item".to_owned())
}
