//! The edits to one module's definitions, and the files that result.

use std::collections::BTreeMap;

use super::code::{INDEX, ModuleCode};
use super::render::{Renderer, Schemes};
use super::repetition::OldRepetition;
use super::scheme::Scheme;
use super::text::{Rewriter, index_of};
use crate::lang::edit::align::aligned;
use crate::lang::edit::files::Rewritten;
use crate::lang::edit::splice::{self, Edit};
use crate::lang::load::{Definition, Kind, Module};
use crate::lang::syntax::{self, Attribute, Body, Expr, ExprKind, Span, StepKind};

/// The edits to one top-level block or local value.
pub struct Edited<'a> {
    pub definition: &'a Definition,
    pub edits: Vec<Edit>,
    /// Of a migrated block.
    pub for_each: Option<String>,
    /// The arguments that still read a position.
    pub positional: Vec<&'a str>,
    /// A block to put before it.
    pub prelude: Option<String>,
}

/// Only the definitions that change.
pub fn of<'a>(code: &ModuleCode<'a>, schemes: &Schemes<'a>) -> Vec<Edited<'a>> {
    let edit_all = || -> Vec<Edited<'a>> {
        code.module.definitions.iter().map(|definition| edit(code, schemes, definition)).collect()
    };
    // The first pass finds which blocks' keys get a local value, which their `for_each` then reads.
    edit_all();
    edit_all().into_iter().filter(|edited| !edited.edits.is_empty()).collect()
}

fn edit<'a>(
    code: &ModuleCode<'a>,
    schemes: &Schemes<'a>,
    definition: &'a Definition,
) -> Edited<'a> {
    let plain = Renderer::new(code, schemes, None);
    let mut edited = Edited::plain(definition, Vec::new());
    let Some(scheme) = schemes.get(definition.address.as_str()) else {
        let done: &[&str] = match definition.kind {
            Kind::Import => &["to"],
            _ if guard(&plain, definition, &mut edited.edits) => &["ids", "names", "keyed"],
            _ => &[],
        };
        edited.body(&plain, &definition.body, None, done);
        return edited;
    };
    let render = plain.elsewhere();
    let forms = [scheme.without_position(code, &render), Some(scheme.with_position(code, &render))];
    for own in forms.into_iter().flatten() {
        (edited.edits, edited.positional, edited.for_each) =
            (Vec::new(), Vec::new(), Some(own.for_each));
        edited.body(
            &Renderer::new(code, schemes, Some((scheme, own.patterns))),
            &definition.body,
            None,
            &[],
        );
        if edited.positional.is_empty() {
            break;
        }
    }
    edited.prelude = scheme.local_value(code, &render).map(|keys| {
        format!(
            "locals {{\n  # The keys of {}, in the order of the list.\n  {} = {keys}\n}}\n\n",
            definition.address, scheme.local
        )
    });
    edited
}

fn replacing(span: Span, text: String) -> Edit {
    Edit { range: span.range(), text }
}

impl<'a> Edited<'a> {
    pub fn plain(definition: &'a Definition, edits: Vec<Edit>) -> Self {
        Self { definition, edits, for_each: None, positional: Vec::new(), prelude: None }
    }

    /// `argument` is the top-level one that the body lies in. Those in `done` are edited elsewhere.
    fn body(
        &mut self,
        renderer: &Renderer<'a, '_>,
        body: &'a Body,
        argument: Option<&'a str>,
        done: &[&str],
    ) {
        for Attribute { name, value } in &body.attributes {
            let text = match (&*name.text, argument, &self.for_each) {
                (name, ..) if done.contains(&name) => continue,
                ("count" | "for_each", None, Some(for_each)) => {
                    self.edits.push(replacing(name.span, "for_each".to_owned()));
                    for_each.clone()
                }
                ("depends_on", None, _) | ("replace_triggered_by", Some("lifecycle"), _) => {
                    self.edits.extend(
                        value.children().filter_map(|entry| static_reference(renderer, entry)),
                    );
                    continue;
                }
                ("ignore_changes", Some("lifecycle"), _) => continue,
                _ => renderer.render(value),
            };
            self.positional
                .extend(renderer.reads_position.take().then_some(argument.unwrap_or(&name.text)));
            self.edits
                .extend((text != renderer.code.text(value)).then(|| replacing(value.span, text)));
        }
        for block in &body.blocks {
            let name = block
                .labels
                .first()
                .filter(|_| block.keyword.text == "dynamic")
                .unwrap_or(&block.keyword);
            self.body(renderer, &block.body, argument.or(Some(&name.text)), &[]);
        }
        self.positional.dedup();
    }
}

/// These lists take no expression, only `each.key` or a whole block.
fn static_reference(renderer: &Renderer<'_, '_>, entry: &Expr) -> Option<Edit> {
    let (target, reference) = renderer.target(entry)?;
    let (first, rest) = reference.rest.split_first()?;
    let address = target.member.address();
    let text = match index_of(first) {
        Some(index) if renderer.lines_up(target, index, false) => {
            format!("{address}[each.key]{}", renderer.render_steps(rest))
        }
        _ => address.to_owned(),
    };
    Some(replacing(entry.span, text))
}

/// A `guard_instances` must see the new keys, and not the old order. Returns whether this is one.
fn guard<'a>(
    renderer: &Renderer<'a, '_>,
    definition: &'a Definition,
    edits: &mut Vec<Edit>,
) -> bool {
    let is_a_guard =
        definition.kind == Kind::Resource && definition.address.starts_with("guard_instances.");
    let guarded = definition.get("address").and_then(Expr::as_str).filter(|_| is_a_guard);
    let Some(scheme) = guarded.and_then(|address| renderer.schemes.get(address)) else {
        return false;
    };
    let mut last = None;
    for attribute in ["ids", "names"].into_iter().filter_map(|name| definition.body.attribute(name))
    {
        edits.extend(
            by_new_keys(renderer, scheme, attribute.value.bare())
                .map(|text| replacing(attribute.value.span, text)),
        );
        last = Some(attribute);
    }
    let source = renderer.code.source(definition.span);
    match (definition.get("keyed"), last) {
        (Some(keyed), _) => edits.push(replacing(keyed.span, "true".to_owned())),
        (None, Some(last)) => {
            let (start, end) = (last.name.span.range().start, last.value.span.range().end);
            let indent =
                source[..start].rsplit('\n').next().filter(|indent| indent.trim().is_empty());
            let line_end = source[end..].find(['\r', '\n']).map(|length| end + length);
            edits.extend(
                indent
                    .zip(line_end)
                    .map(|(indent, at)| Edit::insert(at, format!("\n{indent}keyed = true"))),
            );
        }
        (None, None) => {}
    }
    true
}

/// Nothing for `{ for k, v in block : k => ... }`, which is right as it is.
fn by_new_keys<'a>(
    renderer: &Renderer<'a, '_>,
    scheme: &Scheme<'a>,
    value: &Expr,
) -> Option<String> {
    let (code, address) = (renderer.code, scheme.member.address());
    if let ExprKind::For(each) = &value.kind
        && code.spelling(&each.collection) == address
        && each
            .key
            .as_ref()
            .zip(each.key_name.as_ref())
            .is_some_and(|(key, name)| code.spelling(key) == name.text)
        && each.key_name.as_ref().is_some_and(|key| {
            !each.condition.iter().chain([&each.value]).any(|part| reads(part, &key.text))
        })
    {
        let parts = each.condition.iter().chain([&each.value]);
        let mut ordered: Vec<&Expr> = parts.collect();
        ordered.sort_by_key(|part| part.span);
        let text = renderer.splice(value.span, &mut ordered.into_iter());
        return (text != code.text(value)).then_some(text);
    }
    let steps = renderer
        .target(value)
        .filter(|(target, _)| target.member.address() == address)
        .map(|(_, reference)| reference.rest);
    if let Some([splat, each @ ..]) = steps
        && matches!(splat.kind, StepKind::Splat | StepKind::LegacySplat)
    {
        return Some(format!(
            "{{ for k, v in {address} : k => v{} }}",
            renderer.render_steps(each)
        ));
    }
    let [old, item] =
        [["position", "old_key"], ["value", "item"]].map(|wishes| code.fresh(&wishes));
    let index = if scheme.member.repetition.position() == INDEX {
        format!("tonumber({old})")
    } else {
        old.clone()
    };
    let is_a_list = !matches!(&value.kind, ExprKind::For(each) if each.key.is_some())
        && matches!(scheme.member.repetition, OldRepetition::Counted(_));
    let key = scheme.key_at(code, if is_a_list { &old } else { &index }, &renderer.elsewhere());
    Some(format!("{{ for {old}, {item} in {} : {key} => {item} }}", renderer.render(value)))
}

fn reads(expr: &Expr, variable: &str) -> bool {
    let mut found = false;
    expr.walk(&mut |inner| {
        found |= matches!(&inner.kind, ExprKind::Variable(name) if name == variable);
    });
    found
}

/// Nothing if edits collide. A block that was aligned is aligned again.
pub fn rewritten(module: &Module, edited: &[Edited<'_>]) -> Option<Vec<Rewritten>> {
    let mut by_file: BTreeMap<u32, Vec<&Edited<'_>>> = BTreeMap::new();
    edited.iter().for_each(|each| by_file.entry(each.definition.span.file).or_default().push(each));
    let of_file = |(number, edited): (u32, Vec<&Edited<'_>>)| {
        let file = module.files.get(number as usize)?;
        let blocks = syntax::parse_native(&file.text, number).ok()?.body.blocks;
        let mut by_block: BTreeMap<Span, Vec<&Edited<'_>>> = BTreeMap::new();
        for each in edited {
            let at = blocks.partition_point(|block| block.span.end < each.definition.span.end);
            by_block.entry(blocks.get(at)?.span).or_default().push(each);
        }
        let edits =
            by_block.into_iter().map(|(span, edited)| block_edits(&file.text, span, &edited));
        let new = splice::apply_verbatim(&file.text, &edits.collect::<Option<Vec<_>>>()?.concat())?;
        Some(Rewritten::of(module, file, new))
    };
    by_file.into_iter().map(of_file).collect()
}

fn block_edits(text: &str, span: Span, edited: &[&Edited<'_>]) -> Option<Vec<Edit>> {
    let (range, start) = (span.range(), span.range().start);
    let old = [text.get(range.clone())?, splice::line_end(text, range.end)].concat();
    let shifted = |edit: &Edit| {
        Some(Edit {
            range: edit.range.start.checked_sub(start)?..edit.range.end.checked_sub(start)?,
            text: edit.text.clone(),
        })
    };
    let edits: Vec<Edit> =
        edited.iter().flat_map(|each| &each.edits).map(shifted).collect::<Option<_>>()?;
    let new = splice::apply(&old, &edits)?;
    let new = if aligned(&old).as_ref() == Some(&old) { aligned(&new).unwrap_or(new) } else { new };
    let preludes = edited
        .iter()
        .filter(|each| each.definition.kind != Kind::Local)
        .filter_map(|each| each.prelude.as_ref());
    let preludes = preludes.map(|prelude| {
        Edit::insert(start_of_comments(text, start), prelude).with_line_ends_of(text)
    });
    preludes.chain([Some(Edit { range, text: new.trim_end().to_owned() })]).collect()
}

/// Where the comment lines directly above an offset begin.
fn start_of_comments(text: &str, offset: usize) -> usize {
    let above = text[..offset].split_inclusive('\n').rev();
    let comments = above.take_while(|line| {
        ["#", "//"].iter().any(|mark| line.starts_with(mark)) && !line.contains("*/")
    });
    offset - comments.map(str::len).sum::<usize>()
}
