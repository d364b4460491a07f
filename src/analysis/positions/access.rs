//! Attributes, indexes and splats.

use super::evaluate::Tracer;
use super::facts::extend;
use super::summary::Boundary;
use super::{
    CountIndex, Facts, ListJoin, Pick, Setting, SettingKind, Shape, Spelling, Splat, Taint,
    Unstable,
};
use super::{code, names};
use crate::lang::load::{Definition, Kind};
use crate::lang::syntax::{Expr, Span, Step, StepKind};

/// One `collection[key]`, in any spelling.
pub struct Indexing<'a> {
    pub span: Span,
    pub key: Subscript<'a>,
    /// By `element()`.
    pub wraps: bool,
}

#[derive(Clone, Copy)]
pub enum Subscript<'a> {
    Written(&'a Expr),
    /// `.0`
    Legacy(usize),
}

impl<'a> Tracer<'_, 'a> {
    /// `span` is that of `value`.
    pub fn access(&mut self, mut value: Facts<'a>, mut span: Span, steps: &'a [Step]) -> Facts<'a> {
        // The collections that open splats run over.
        let mut open: Vec<Facts<'a>> = Vec::new();
        let mut legacy_is_open = false;
        for step in steps {
            let whole = span.to(step.span);
            let at = |key| Indexing { span: whole, key, wraps: false };
            value = match &step.kind {
                StepKind::Attribute(name) => self.attribute(&value, name, whole),
                StepKind::Index(key) => {
                    // An index after `.*` applies to the list, and after `[*]` to each element.
                    if std::mem::take(&mut legacy_is_open)
                        && let Some(list) = open.pop()
                    {
                        value = close(list, value);
                    }
                    self.index(value, at(Subscript::Written(key)))
                }
                StepKind::LegacyIndex(index) => self.index(value, at(Subscript::Legacy(*index))),
                StepKind::Splat | StepKind::LegacySplat => {
                    legacy_is_open = matches!(step.kind, StepKind::LegacySplat);
                    self.seen.splats.push(Splat {
                        span: whole,
                        legacy: legacy_is_open,
                        keyed_block: value.keyed_block.clone(),
                        hidden_map: (self.context.forgiving
                            && is_a_map_of_objects(&value)
                            && steps.last().is_some_and(|last| last.span != step.span))
                        .then_some(span),
                    });

                    let element = if matches!(value.shape, Shape::Instance | Shape::Scalar) {
                        value.clone()
                    } else {
                        value.element()
                    };
                    open.push(value);
                    element
                }
            };
            span = whole;
        }
        open.into_iter().rfold(value, |element, list| close(list, element))
    }

    fn attribute(&mut self, value: &Facts<'a>, name: &'a str, span: Span) -> Facts<'a> {
        let mut field = value.field(name);
        let call = value.block.filter(|_| value.shape == Shape::Instance);
        if let Some(output) =
            call.and_then(|call| self.trace.call_context.outputs.get(&call)?.get(name))
        {
            field = output.onto(field, Boundary { span, call });
        }
        if value.taint.count_index == Some(CountIndex::Picked) {
            field.taint.count_index = field.taint.count_index.or(value.taint.count_index);
            (field.taint.wraps, field.taint.cycles) = (value.taint.wraps, value.taint.cycles);
        }
        extend(&mut field.taint.picked_from, &value.taint.picked_from);
        if let Some(member_of) = value.member_of {
            // Only a `bool` is declared with no path.
            let is_flag = value.path.is_some() && field.path.is_none() && field.number.at_most_one;
            let kind = names::setting(name).or(is_flag.then_some(SettingKind::SizeOrFlag));
            field.taint.setting =
                kind.map(|kind| Setting { span, member_of, kind }).or(field.taint.setting);
            field.taint.name_from = (name == "name").then_some(member_of);
        }
        if value.block.is_some_and(|block| {
            value.shape == Shape::Instance && is_computed(self.trace.blocks[block].definition, name)
        }) {
            field.taint.unstable = Some(Unstable { span, elsewhere: None });
        }
        let source = call
            .map(|block| self.trace.blocks[block].definition)
            .filter(|block| block.kind == Kind::Data && !block.sets(name));
        let read = source
            .filter(|_| self.trace.call_context.has_depends_on())
            .map(|source| source.address.as_str().into());
        // A part of a late data source's attribute is late too.
        let outer = value.taint.churn.clone().filter(|_| value.fields.is_none());
        field.taint.churn = field.taint.churn.or(read).or(outer);
        field
    }

    pub fn index(&mut self, collection: Facts<'a>, at: Indexing<'a>) -> Facts<'a> {
        let (key, literal) = match at.key {
            Subscript::Legacy(index) => (self.literal(Some(index as f64)), Some(index as f64)),
            Subscript::Written(key) => match key.as_str() {
                Some(name) if !at.wraps && collection.shape != Shape::List => {
                    return self.attribute(&collection, name, at.span);
                }
                _ => (self.evaluate(key), code::number(key)),
            },
        };
        let mut index = key.taint;
        index.wraps |= at.wraps;
        let mut element = collection.element();
        element.taint.churn = element.taint.churn.or(collection
            .taint
            .churn
            .clone()
            .filter(|_| collection.element.is_none() && collection.fields.is_none()));
        element.taint.count_index =
            index.count_index.or(collection.taint.count_index).map(|_| CountIndex::Picked);
        (element.taint.wraps, element.taint.cycles) = (index.wraps, index.cycles);
        // A key such as "disk-${count.index}" names its element, whatever else the map holds.
        if key.spelling == Spelling::Text {
            return element;
        }
        if index.numeric && literal.is_none() && index.count_index.is_none() {
            extend(&mut element.taint.picked_from, &collection.sources);
        }
        if let Some(lists) =
            index.position.as_ref().filter(|_| !index.wraps && collection.shape != Shape::Map)
        {
            self.seen.joins.push(ListJoin {
                span: at.span,
                lists: [lists.to_vec(), collection.sources.clone()],
            });
        }
        if index.numeric || index.count_index.is_some() || key.spelling == Spelling::Number {
            let lengths = &key.number.lengths;
            self.seen.picks.push(Pick {
                span: at.span,
                spelling: key.spelling,
                is_from_length: !lengths.is_empty() && *lengths == collection.length.lengths,
                collection,
                index,
                literal,
                context: self.context.clone(),
            });
        }
        element
    }
}

fn close<'a>(list: Facts<'a>, element: Facts<'a>) -> Facts<'a> {
    let list = match list.shape {
        // A splat makes a list of one out of what is no list.
        Shape::Instance | Shape::Scalar => Facts::empty(),
        _ => Facts { taint: Taint::default(), ..list },
    };
    list.shaped(Shape::List).holding(element)
}

/// A splat of one object is a common way to make a list of it.
fn is_a_map_of_objects(value: &Facts<'_>) -> bool {
    let holds_objects = matches!(value.element().shape, Shape::Map | Shape::Instance);
    value.shape == Shape::Map && value.fields.is_none() && holds_objects
}

/// The cloud assigns these, unless the block does.
const ADDRESSES: [&str; 13] = [
    "address",
    "dns_name",
    "endpoint",
    "fqdn",
    "ip_address",
    "ipv4_address",
    "ipv6_address",
    "private_dns",
    "private_ip",
    "private_ip_address",
    "public_dns",
    "public_ip",
    "public_ip_address",
];

/// Only what is certain to be made by the provider.
fn is_computed(block: &Definition, attribute: &str) -> bool {
    let random = block.address.starts_with("random_")
        && ["result", "hex", "dec", "b64_url", "b64_std"].contains(&attribute);
    let is_assigned = ADDRESSES.contains(&attribute) && !block.sets(attribute);
    block.kind == Kind::Resource
        && (random || is_assigned || ["id", "arn", "self_link", "unique_id"].contains(&attribute))
}
