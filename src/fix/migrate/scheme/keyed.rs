//! New keys for a block whose `for_each` is keyed by position.

use super::{Loop, Own, Render, Scheme, patterns};
use crate::fix::migrate::code::{ModuleCode, call};
use crate::fix::migrate::group::chained;
use crate::fix::migrate::repetition::{OldRepetition, as_loop};
use crate::fix::migrate::text::{Snippet, grouped, one_line};
use crate::lang::syntax::{Expr, ExprKind};

impl<'a> Scheme<'a> {
    pub(super) fn key_at_old_key(
        &self,
        code: &ModuleCode<'a>,
        old: &str,
        render: Render<'_>,
    ) -> String {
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
        format!("{}[{old}]", each.map(&old_key, &each.key))
    }

    /// The `for_each` that the keys come from, through any `for_each = block`.
    fn origin(&self, code: &ModuleCode<'a>) -> Option<&'a Expr> {
        let parent = |collection: &&'a Expr| {
            chained(code, &OldRepetition::Keyed(collection))?.get("for_each")
        };
        std::iter::successors(self.member.definition.get("for_each"), parent)
            .take(16)
            .last()
            .map(Expr::bare)
    }

    fn is_inline(&self, code: &ModuleCode<'a>) -> bool {
        self.origin(code).and_then(as_loop).is_some()
    }

    /// The loop of an old `for_each`, with its old key and its value.
    pub(super) fn entries(
        &self,
        code: &ModuleCode<'a>,
        render: Render<'_>,
    ) -> (Loop, String, String) {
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

    pub(super) fn rekeyed(&self, code: &ModuleCode<'a>, render: Render<'_>) -> Own {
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
            && self.key.traits.is_text;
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
