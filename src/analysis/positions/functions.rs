//! What Terraform's functions do to order, size and keys.

use super::access::{Indexing, Subscript};
use super::evaluate::Tracer;
use super::evaluate::{has_a_letter, key_of, position_in, text};
use super::facts::extend;
use super::{
    Extent, Facts, ListJoin, Provenance, Setting, SettingKind, Shape, Spelling, Taint, Unstable,
};
use crate::lang::eval::functions::is_unstable;
use crate::lang::syntax::{Call, Span};

impl<'a> Tracer<'_, 'a> {
    pub fn call(&mut self, span: Span, call: &'a Call) -> Facts<'a> {
        let (name, arguments) = (call.name.text.as_str(), &*call.arguments);
        let name = name.strip_prefix("core::").unwrap_or(name);
        if let ("element" | "lookup", [collection, key, fallback @ ..]) = (name, arguments) {
            let at = Indexing { span, key: Subscript::Written(key), wraps: name == "element" };
            let collection = self.evaluate(collection);
            let found = self.index(collection, at);
            return self.all(fallback).into_iter().fold(found, Facts::or);
        }
        let outer = self.context.forgiving;
        self.context.forgiving |= matches!(name, "try" | "can");
        let mut values = self.all(arguments);
        if call.expands_last
            && matches!(name, "concat" | "setunion")
            && let Some(lists) = values.pop()
        {
            values.push(unnested(lists));
        }
        self.context.forgiving = outer;
        let lead = || arguments.first()?.as_str()?.split('%').next();
        if name == "format" && lead().is_some_and(has_a_letter) {
            return Facts { spelling: Spelling::Text, ..text(&values) };
        }
        let member_of = values.first().and_then(|value| value.member_of);
        let mut result = self.result(span, name, values);
        if let ("jsonencode" | "yamlencode" | "values", Some(member_of)) = (name, member_of) {
            result.taint.setting =
                Some(Setting { span, member_of, kind: SettingKind::WholeElement });
        }
        result.taint.has_digest |= ["md5", "sha1", "sha256", "sha512", "uuidv5"]
            .iter()
            .any(|digest| name.ends_with(digest));
        result
    }

    fn result(&mut self, span: Span, name: &str, values: Vec<Facts<'a>>) -> Facts<'a> {
        let last = || values.last().cloned().unwrap_or_default();
        let first = || values.first().cloned().unwrap_or_default();
        let one_of = || values.iter().cloned().fold(Facts::empty(), Facts::or);
        match name {
            "length" => Facts { spelling: Spelling::Number, ..Facts::scalar(first().length) },
            "min" if values.iter().any(|value| value.number.at_most_one) => {
                Facts::scalar(Extent::switch())
            }
            "min" | "max" | "try" | "coalesce" => one_of(),
            "coalescelist" => one_of().shaped(Shape::List),
            "signum" | "can" | "contains" | "tobool" | "anytrue" | "alltrue" => {
                Facts::scalar(Extent::switch())
            }
            "tonumber" | "tostring" | "ceil" | "floor" | "abs" | "sensitive" | "nonsensitive"
            | "tomap" => first(),
            "tolist" | "sort" | "distinct" | "reverse" => first().shaped(Shape::List),
            "compact" | "slice" | "matchkeys" => first().may_be_empty().shaped(Shape::List),
            "toset" => set(first()),
            "setsubtract" | "setintersection" => set(first().may_be_empty()),
            "setunion" => set(self.joined(values)),
            "concat" => self.joined(values).shaped(Shape::List),
            "merge" => self.merged(values),
            "flatten" => flattened(first().may_be_empty()),
            "chunklist" => first().shaped(Shape::List).holding(first()),
            "setproduct" => self.joined(values).shaped(Shape::List).holding(Facts::default()),
            "list" => self.collection(Shape::List, values),
            "one" => first().element(),
            "keys" => list_from(first(), key_of(&first())),
            "values" => list_from(first(), first().element()),
            "range" => range(&values),
            "index" => position_in(&first().sources),
            "zipmap" => self.zipped(span, first(), last()),
            "formatlist" => formatted_list(&values),
            "split" | "regexall" | "csvdecode" => self.decoded(last(), Shape::List),
            "jsondecode" | "yamldecode" => self.decoded(last(), Shape::Unknown),
            "join" => Facts { length: last().length, ..text(values.get(1..).unwrap_or_default()) },
            "file" | "templatefile" => self.on_disk(&values, Shape::Scalar),
            "fileset" => self.on_disk(&values, Shape::Set),
            _ if is_unstable(name) => unstable(name, span),
            "cidrsubnets" => Facts::default(),
            "provider::guard::strict_set" => set(first()),
            _ if name.contains("::") => Facts::default(),
            _ => text(&values),
        }
    }

    fn merged(&self, values: Vec<Facts<'a>>) -> Facts<'a> {
        // A list here is spread with `...`.
        let maps = values
            .into_iter()
            .map(|value| if value.shape == Shape::List { unnested(value) } else { value });
        Facts { shape: Shape::Map, ..self.joined(maps.collect()) }
    }

    fn zipped(&mut self, span: Span, keys: Facts<'a>, items: Facts<'a>) -> Facts<'a> {
        self.seen
            .joins
            .push(ListJoin { span, lists: [keys.sources.clone(), items.sources.clone()] });
        Facts {
            key_taint: keys.element().taint_as_key(),
            path: None,
            keys_are_text: keys.element().spelling == Spelling::Text,
            ..keys.shaped(Shape::Map).holding(items.element())
        }
    }

    fn decoded(&self, encoded: Facts<'a>, shape: Shape) -> Facts<'a> {
        let source = encoded
            .sources
            .first()
            .cloned()
            .unwrap_or_else(|| self.written_here(Provenance::Literal));
        let decoded = Facts::opaque(source);
        Facts {
            shape,
            length: if encoded.length.counters.is_empty() {
                decoded.length.clone()
            } else {
                encoded.length
            },
            ..decoded
        }
    }

    fn on_disk(&self, values: &[Facts<'a>], shape: Shape) -> Facts<'a> {
        Facts {
            shape,
            taint: text(values).taint,
            ..Facts::opaque(self.written_here(Provenance::Input))
        }
    }

    /// Several collections as one.
    fn joined(&self, parts: Vec<Facts<'a>>) -> Facts<'a> {
        let filled = parts.iter().filter(|part| part.shape != Shape::Empty).count();
        let mut whole = parts.into_iter().fold(Facts::empty(), Facts::and);
        (whole.block, whole.keyed_block) = (None, None);
        if filled > 1 && std::mem::take(&mut whole.length.at_most_one) && whole.sources.is_empty() {
            // Optional items strung together: each slides when one before it is switched off.
            whole.sources.push(self.written_here(Provenance::Literal));
            whole.length.lengths.clone_from(&whole.sources);
        }
        whole
    }
}

fn list_from<'a>(map: Facts<'a>, element: Facts<'a>) -> Facts<'a> {
    let list = Facts { taint: Taint::default(), key_taint: Taint::default(), ..map };
    list.shaped(Shape::List).holding(element)
}

fn range<'a>(values: &[Facts<'a>]) -> Facts<'a> {
    let length = values.iter().fold(Extent::switch(), |size, value| size.or(&value.number));
    let index = position_in(if length.scaled { &[] } else { &length.lengths });
    Facts { shape: Shape::List, length, ..Facts::default() }.holding(index)
}

fn formatted_list<'a>(values: &[Facts<'a>]) -> Facts<'a> {
    let known = values.iter().any(|value| value.shape == Shape::List);
    let lists = values
        .iter()
        .filter(|value| value.shape == Shape::List || (!known && value.shape != Shape::Scalar));
    lists.cloned().fold(Facts::empty(), Facts::and).shaped(Shape::List).holding(text(values))
}

fn unstable<'a>(function: &str, span: Span) -> Facts<'a> {
    Facts {
        taint: Taint {
            unstable: Some(Unstable { span, elsewhere: None }),
            churn: Some(format!("{function}()").into()),
            ..Taint::default()
        },
        ..text(&[])
    }
}

fn set(collection: Facts<'_>) -> Facts<'_> {
    let element = collection.element();
    let keys_are_text = element.spelling == Spelling::Text;
    Facts { key_taint: element.taint_as_key(), keys_are_text, ..collection.shaped(Shape::Set) }
}

/// The collections inside a list as one, whose order follows both levels.
fn unnested(outer: Facts<'_>) -> Facts<'_> {
    let mut inner = outer.element();
    // A literal around lists only strings them together.
    let edited = |source: &&super::ListSource| {
        source.origin != Provenance::Literal || inner.shape == Shape::Unknown
    };
    let mut sources: Vec<_> = outer.sources.iter().filter(edited).cloned().collect();
    let lengths = outer.length.lengths.iter().filter(edited).cloned().collect();
    extend(&mut sources, &inner.sources);
    if sources.is_empty() {
        return Facts { sources: outer.sources, length: outer.length, ..inner };
    }
    inner.length = Extent { lengths, ..outer.length }.or(&inner.length);
    Facts { sources, ..inner }
}

fn flattened(mut list: Facts<'_>) -> Facts<'_> {
    // The depth of facts is capped, so this ends.
    while list
        .element
        .as_ref()
        .is_some_and(|value| matches!(value.shape, Shape::List | Shape::Set | Shape::Unknown))
    {
        list = unnested(list);
    }
    list.shaped(Shape::List)
}
