//! What the code shows of a guard. The CLI tells a provider neither its place nor what is sensitive.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::host::disk::Disk;
use crate::lang::eval::with_deep_stack;
use crate::lang::load::{Configuration, Definition, Kind, Node, Overrides, references_in};
use crate::lang::syntax::{Expr, ExprKind, StepKind};
use crate::plugin::Object;

/// Modules that each call the next twice double the ways at each level.
const MOST_CALLS: usize = 10_000;

/// A provider's working directory is the root module.
static GUARDS: LazyLock<Vec<Written>> = LazyLock::new(|| {
    let (root, overrides) = (Path::new("."), Overrides { dialect: None, is_root: true });
    with_deep_stack(|| {
        let code = Configuration::load(Arc::new(Disk::for_plan(root)), root, overrides);
        code.map(|code| written(&code)).unwrap_or_default()
    })
});

/// A guard's block, for one way of calling its module.
struct Written {
    ty: &'static str,
    /// Its `address`, or the names of its sets. Nothing if the code computes that.
    identity: Option<BTreeSet<String>>,
    is_in_root: bool,
    is_sensitive: bool,
}

/// Each block that may have given these arguments.
fn fitting(config: &Object) -> impl Iterator<Item = &'static Written> {
    let (ty, identity) = match config.get("address").as_str() {
        Some(address) => ("guard_instances", Some(BTreeSet::from([address.to_owned()]))),
        None => {
            ("guard_keys", config.get("sets").entries().map(|sets| sets.keys().cloned().collect()))
        }
    };
    GUARDS.iter().filter(move |guard| {
        guard.ty == ty
            && (guard.identity.is_none() || identity.is_none() || guard.identity == identity)
    })
}

pub fn may_be_sensitive(config: &Object) -> bool {
    fitting(config).any(|guard| guard.is_sensitive)
}

pub fn may_be_in_a_called_module(config: &Object) -> bool {
    fitting(config).any(|guard| !guard.is_in_root)
}

fn written(code: &Configuration) -> Vec<Written> {
    let mut guards = Vec::new();
    for (path, node) in code.walk().take(MOST_CALLS) {
        let calls = Vec::from_iter(path.iter().map(|step| step.block.to_string()));
        let checks = node.module.all(Kind::Check).flat_map(|check| check.body.blocks_named("data"));
        let blocks = node.module.definitions.iter();
        let blocks = blocks.filter(|block| matches!(block.kind, Kind::Resource | Kind::Data));
        let blocks = blocks.map(|block| (&block.labels[..], &block.body));
        for (labels, body) in blocks.chain(checks.map(|block| (&block.labels[..], &block.body))) {
            let (ty, identity, printed) = match labels.first().map(|label| label.text.as_str()) {
                Some("guard_instances") => ("guard_instances", "address", ["ids", "names"]),
                Some("guard_keys") => ("guard_keys", "sets", ["sets", "required"]),
                _ => continue,
            };
            let identity = body.get(identity).and_then(|value| match &value.bare().kind {
                ExprKind::Object(sets) => {
                    sets.iter().map(|(name, _)| name.as_str().map(str::to_owned)).collect()
                }
                _ => Some(BTreeSet::from([value.as_str()?.to_owned()])),
            });
            let values = printed.into_iter().filter_map(|name| body.get(name));
            let sources = values.map(|value| (calls.clone(), value, body.get("for_each")));
            let is_sensitive = reaches_a_secret(&code.root, sources.collect());
            guards.push(Written { ty, identity, is_in_root: path.is_empty(), is_sensitive });
        }
    }
    guards
}

/// The calls that lead to a module, an expression in it, and the `for_each` of that one's block.
type Source<'a> = (Vec<String>, &'a Expr, Option<&'a Expr>);

/// Follows variables, locals and outputs, and the arguments of a block that are read on the way.
fn reaches_a_secret<'a>(root: &'a Node, mut pending: Vec<Source<'a>>) -> bool {
    let definition = |calls: &[String], address: &str| -> Option<&'a Definition> {
        let mut calls = calls.iter();
        let node = calls
            .try_fold(root, |node, call| node.calls.get(call.strip_prefix("module.")?)?.node())?;
        node.module.definition(address)
    };
    let is_marked = |block: &Definition| {
        block
            .get("sensitive")
            .is_some_and(|flag| !matches!(flag.bare().kind, ExprKind::Bool(false)))
    };
    let (mut seen, mut attributes, mut blocks) = (HashSet::new(), BTreeSet::new(), Vec::new());
    while let Some((calls, value, for_each)) = pending.pop() {
        if !seen.insert((calls.clone(), value.span)) {
            continue;
        }
        let (mut marked, mut cleared, known) = (Vec::new(), Vec::new(), attributes.len());
        value.walk(&mut |inner: &'a Expr| match &inner.kind {
            ExprKind::Call(call) if call.name.text == "sensitive" => marked.push(inner.span),
            ExprKind::Call(call) if call.name.text == "nonsensitive" => cleared.push(inner.span),
            ExprKind::Access(access) => {
                attributes.extend(access.steps.iter().filter_map(|step| match &step.kind {
                    StepKind::Attribute(name) => Some(name.to_string()),
                    _ => None,
                }));
            }
            _ => {}
        });
        let counts = |span| !cleared.iter().any(|outer| outer.contains(span));
        if marked.into_iter().any(counts) {
            return true;
        }
        let mut unread = if attributes.len() > known { 0 } else { blocks.len() };
        for reference in references_in(value).into_iter().filter(|each| counts(each.span)) {
            if reference.address == "each.value" {
                pending.extend(for_each.map(|value| (calls.clone(), value, None)));
            }
            let Some(block) = definition(&calls, &reference.address) else { continue };
            match block.kind {
                Kind::Variable if is_marked(block) => return true,
                Kind::Variable => pending.extend(calls.split_last().and_then(|(call, outer)| {
                    let call = definition(outer, call)?;
                    Some((outer.to_vec(), call.get(block.name())?, call.get("for_each")))
                })),
                Kind::Local => {
                    pending.extend(block.get("value").map(|value| (calls.clone(), value, None)));
                }
                _ => blocks.push((calls.clone(), block)),
            }
        }
        while let Some((calls, block)) = blocks.get(unread) {
            unread += 1;
            for name in &attributes {
                if block.kind != Kind::Module {
                    // terraform_data repeats its input as its output.
                    let value = block.get(if name == "output" { "input" } else { name });
                    pending
                        .extend(value.map(|value| (calls.clone(), value, block.get("for_each"))));
                    continue;
                }
                let inner = [&calls[..], std::slice::from_ref(&block.address)].concat();
                match definition(&inner, &format!("output.{name}")) {
                    Some(output) if is_marked(output) => return true,
                    Some(output) => {
                        pending.extend(output.get("value").map(|value| (inner, value, None)))
                    }
                    None => {}
                }
            }
        }
    }
    false
}
