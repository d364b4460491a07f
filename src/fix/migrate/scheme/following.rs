//! What a block reads by position and yet keeps when the list changes, because its key is made of it.

use super::KeyPatterns;
use crate::fix::migrate::code::{INDEX, call};
use crate::fix::migrate::keys::KeyChoice;
use crate::fix::migrate::text::{Snippet, index_of, squeezed};
use crate::lang::syntax::{Expr, ExprKind, Span};

/// An element that the key takes from a list.
struct Element<'k> {
    list: &'k str,
    index: &'k str,
    /// `element` wraps around, where an index fails.
    wraps: bool,
}

impl Element<'_> {
    /// The ways to write the element of `list` at the same position.
    fn spellings(&self, list: &str) -> Vec<String> {
        let indexed = (!self.wraps).then(|| format!("{list}[{}]", self.index));
        indexed.into_iter().chain([format!("element({list}, {})", self.index)]).collect()
    }
}

/// For a block whose `each.value` is its old index.
pub fn patterns(key: &KeyChoice) -> KeyPatterns {
    let whole = squeezed(&key.snippet.text);
    let mut elements = Vec::new();
    key.snippet.expr.walk(&mut |inner| elements.extend(element(&key.snippet, inner)));

    let mut patterns = KeyPatterns::new();
    for element in elements.iter().filter(|element| element.index.contains(INDEX)) {
        let spellings = element.spellings(element.list);
        let is_the_key = spellings.iter().any(|spelling| squeezed(spelling) == whole);
        let map = Snippet::parse(element.list).filter(|_| is_the_key).and_then(|list| {
            let map = call(&list.expr, "keys")?.first()?;
            list.text
                .get(map.span.range())
                .filter(|_| matches!(map.kind, ExprKind::Access(_)))
                .map(str::to_owned)
        });
        for spelling in spellings {
            let new = if is_the_key && (key.traits.is_text || map.is_some()) {
                Some("each.key".to_owned())
            } else {
                let position = [(INDEX.to_owned(), "each.value".to_owned())];
                Snippet::parse(&spelling).map(|old| old.with(&position))
            };
            patterns.extend(new.map(|new| (squeezed(&spelling), new)));
        }
        if let Some(map) = map {
            let values = element.spellings(&format!("values({map})"));
            patterns.extend(values.iter().map(|old| (squeezed(old), format!("{map}[each.key]"))));
        }
    }
    patterns
}

fn element<'k>(key: &'k Snippet, expr: &Expr) -> Option<Element<'k>> {
    let text = |span: Span| key.text.get(span.range());
    if let Some([list, index]) = call(expr, "element") {
        return Some(Element { list: text(list.span)?, index: text(index.span)?, wraps: true });
    }
    let ExprKind::Access(access) = &expr.kind else { return None };
    access.steps.iter().find_map(|step| {
        let index = text(index_of(step)?.span).filter(|index| index.contains(INDEX))?;
        let list = key.text.get(access.base.span.range().start..step.span.range().start)?;
        Some(Element { list, index, wraps: false })
    })
}
