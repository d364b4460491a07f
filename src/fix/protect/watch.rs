//! `guard_watch` in the root, and the outputs through which local modules show their objects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::addition::{self, Additions, editable_text};
use super::coverage::{Coverage, Gap};
use super::estate::{self, is_guard};
use super::pair::Pair;
use super::request::Request;
use crate::base::address::{Address, Key, Quoted, Step};
use crate::change::sights::{Entry, Finder, OUTPUT, parse_pattern};
use crate::change::snapshot::watching;
use crate::lang::edit::{insert, remove};
use crate::lang::eval::Expansion;
use crate::lang::load::{Callee, Configuration, Definition, Kind, Module, Node};
use crate::lang::syntax::{Expr, ExprKind};

const ABOUT_OUTPUT: &str = "description = \"Lets guard see a replacement here. Holds no values.\"";
/// Calls that are switched off escape the limits of the evaluation.
const MOST_CALLS: usize = 100_000;

/// From each pattern to its code.
type Entries = BTreeMap<String, String>;

pub fn add<'a>(
    configuration: &'a Configuration,
    pair: &Pair,
    at_hand: &Expansion<'_>,
    request: &Request<'_>,
    additions: &mut Additions<'a>,
    coverage: &mut Coverage,
) {
    let (root, filled) = (&*configuration.root, watching::filled_blocks(at_hand));
    let may_edit = |module: &Module| request.writes && may_hold_output(module);
    let (mut finder, mut if_written) =
        (Finder::new(root, &may_edit), Finder::new(root, &may_hold_output));
    let named = at_hand
        .blocks
        .iter()
        .map(|block| &block.address)
        .filter(|address| pair.scope.holds(address));
    let named: BTreeSet<Address> = named.map(Address::without_keys).collect();
    let present = listed(root, watch_of(root).and_then(|watch| watch.get("objects")));
    let is_wanted = |block: &Address| {
        pair.scope.holds(block) || named.contains(block) || present.contains(block)
    };
    let mut entries = Entries::new();
    for block in resources(root).into_iter().filter(is_wanted) {
        let has_objects = filled.contains_key(&block);
        let is_hidden = |entry: &Entry| {
            has_objects && entry.shadows.iter().any(|other| filled.contains_key(other))
        };
        let entry = finder.entry(&block).filter(|entry| !is_hidden(entry));
        let has_several = || {
            filled[&block]
                .iter()
                .map(|&position| at_hand.blocks[position].instances.len())
                .any(|instances| instances > 1)
        };
        match &entry {
            Some(entry) if entry.is_partial && has_objects && has_several() => {
                coverage.lacks(&Gap::Partial, &[block])
            }
            _ if present.contains(&block) => coverage.watched(block),
            Some(_) if request.writes || watch_of(root).is_none() => coverage.watched(block),
            _ if !has_objects => {}
            _ if if_written.entry(&block).is_some_and(|entry| !is_hidden(&entry)) => {
                coverage.lacks(&Gap::NotWritten, &[block])
            }
            _ => coverage.lacks(&Gap::NoOutput, &[block]),
        }
        entries.extend(entry.map(|entry| (entry.pattern, entry.code)));
    }
    match watch_of(root) {
        None => additions.to(&root.module).guard(resource(pair, &entries)),
        Some(_) if !request.writes => {}
        Some(watch) if update(root, watch, "objects", &entries, additions).is_some() => {}
        Some(watch) => {
            let lines =
                insert::aligned(&quoted(&entries), 0).into_iter().map(|line| format!("\n  {line}"));
            coverage.note(format!(
                "{} is not plain enough to edit. See that it has these in objects:{}",
                watch.address,
                String::from_iter(lines)
            ));
        }
    }
    if request.writes {
        update_outputs(configuration, finder, additions);
    }
}

/// Makes the entries that there are right, and adds none.
pub fn refresh<'a>(configuration: &'a Configuration, additions: &mut Additions<'a>) {
    let root = &*configuration.root;
    let mut finder = Finder::new(root, &may_hold_output);
    if let Some(watch) = watch_of(root) {
        let entries = anew(&mut finder, root, watch.get("objects"));
        update(root, watch, "objects", &entries, additions);
    }
    update_outputs(configuration, finder, additions);
}

fn watch_of(root: &Node) -> Option<&Definition> {
    watching::guards(&root.module, "guard_watch").next()
}

fn output_of(module: &Module) -> Option<&Definition> {
    module.definition(&format!("output.{OUTPUT}"))
}

fn may_hold_output(module: &Module) -> bool {
    output_of(module).is_none_or(|output| {
        editable_text(module, output).is_some() && output.get("value").and_then(written).is_some()
    })
}

fn written(map: &Expr) -> Option<&[(Expr, Expr)]> {
    if let ExprKind::Object(entries) = &map.kind { Some(entries) } else { None }
}

fn block_of(key: &Expr) -> Option<Address> {
    Some(parse_pattern(key.as_str()?)?.without_keys())
}

/// The blocks that a map has sound entries for.
fn listed(node: &Node, map: Option<&Expr>) -> BTreeSet<Address> {
    let entries = map.and_then(written).unwrap_or_default().iter();
    entries
        .filter(|(_, code)| estate::is_declared(node, code))
        .filter_map(|(key, _)| block_of(key))
        .filter(|block| may_exist(node, block))
        .collect()
}

/// What a map's entries should be now.
fn anew(finder: &mut Finder<'_>, node: &Node, map: Option<&Expr>) -> Entries {
    let blocks =
        map.and_then(written).unwrap_or_default().iter().filter_map(|(key, _)| block_of(key));
    blocks
        .filter_map(|block| finder.entry_in(node, &block))
        .map(|entry| (entry.pattern, entry.code))
        .collect()
}

/// Other roots may rest on the entries that an output has already.
fn update_outputs<'a>(
    configuration: &'a Configuration,
    mut finder: Finder<'_>,
    additions: &mut Additions<'a>,
) {
    let places = estate::places(configuration);
    let own = || {
        places
            .iter()
            .filter(|place| !place.is_top() && !place.node.is_downloaded)
            .map(|place| place.node)
    };
    let present = own().map(|node| {
        anew(&mut finder, node, output_of(&node.module).and_then(|output| output.get("value")))
    });
    for (node, mut entries) in own().zip(Vec::from_iter(present)) {
        entries.extend(finder.outputs.remove(&Arc::as_ptr(&node.module)).unwrap_or_default());
        match output_of(&node.module) {
            Some(output) => _ = update(node, output, "value", &entries, additions),
            None if entries.is_empty() => {}
            None => {
                let lines = [
                    vec![ABOUT_OUTPUT.to_owned(), String::new()],
                    insert::map_argument("value", &quoted(&entries)),
                ];
                additions
                    .to(&node.module)
                    .blocks
                    .push(addition::block(&format!("output \"{OUTPUT}\""), &lines.concat()));
            }
        }
    }
}

/// Takes out the wrong entries, or else adds the missing ones. Those that the user wrote for
/// other blocks stay. Nothing if the map cannot be edited.
fn update<'a>(
    node: &'a Node,
    block: &Definition,
    argument: &str,
    wanted: &Entries,
    additions: &mut Additions<'a>,
) -> Option<()> {
    let (text, map) = (editable_text(&node.module, block)?, block.get(argument)?);
    let (old, sound) = (written(map)?, listed(node, Some(map)));
    let blocks: BTreeSet<Address> =
        wanted.keys().filter_map(|pattern| Some(parse_pattern(pattern)?.without_keys())).collect();
    let bare = |code: &str| String::from_iter(code.split_whitespace());
    let is_wrong = |(key, code): &&(Expr, Expr)| match (
        block_of(key),
        key.as_str().and_then(|pattern| wanted.get(pattern)),
    ) {
        (_, Some(right)) => bare(right) != bare(&text[code.span.range()]),
        (Some(block), None) => blocks.contains(&block) || !sound.contains(&block),
        (None, None) => false,
    };
    let removals = old
        .iter()
        .filter(is_wrong)
        .map(|(key, code)| remove::item(text, key.span.range().start..code.span.range().end));
    let removals = removals.collect::<Option<Vec<_>>>()?;
    let has: BTreeSet<&str> = old.iter().filter_map(|(key, _)| key.as_str()).collect();
    let missing = quoted(wanted.iter().filter(|(pattern, _)| !has.contains(pattern.as_str())));
    let edits = match (removals.is_empty(), missing.is_empty()) {
        (false, _) => vec![remove::realigning(text, block.span, removals)?],
        (true, false) => insert::entries(text, map.span, old, &missing)?,
        (true, true) => Vec::new(),
    };
    additions.to(&node.module).edit(block, edits);
    Some(())
}

/// What is not on disk may hold anything.
fn may_exist(mut node: &Node, block: &Address) -> bool {
    for call in block.module() {
        match call.block.strip_prefix("module.").and_then(|name| node.calls.get(name)) {
            Some(Callee::Loaded(inner)) => node = inner,
            other => return other.is_some(),
        }
    }
    node.module.definition(block.last_block()).is_some()
}

/// Also those that are switched off, so that turning one on needs no new entry.
fn resources(root: &Node) -> Vec<Address> {
    let step = |block: &Definition| Step { block: block.address.as_str().into(), key: Key::None };
    let (mut found, mut pending) = (Vec::new(), vec![(root, Vec::new())]);
    for _ in 0..MOST_CALLS {
        let Some((node, way)) = pending.pop() else { break };
        let own = node.module.all(Kind::Resource).filter(|block| !is_guard(block));
        found.extend(own.filter_map(|block| Address::new(&way, &[step(block)])));
        let inner = |call: &Definition| {
            Some((node.calls.get(call.name())?.node()?, [&way[..], &[step(call)]].concat()))
        };
        pending.extend(node.module.all(Kind::Module).filter_map(inner));
    }
    found
}

fn quoted<'e>(
    entries: impl IntoIterator<Item = (&'e String, &'e String)>,
) -> Vec<(String, String)> {
    entries.into_iter().map(|(pattern, code)| (Quoted(pattern).to_string(), code.clone())).collect()
}

fn resource(Pair { source, resource, .. }: &Pair, entries: &Entries) -> String {
    let head = [
        format!("snapshot = data.guard_config.{source}.snapshot"),
        format!("settings = guard_config.{resource}.settings"),
        String::new(),
    ];
    addition::block(
        "resource \"guard_watch\" \"this\"",
        &[head.to_vec(), insert::map_argument("objects", &quoted(entries))].concat(),
    )
}
