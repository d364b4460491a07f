//! The modules to edit, and the blocks in each that are asked for.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::MigrationRequest;
use crate::base::address::Address;
use crate::base::failure::Failure;
use crate::lang::load::{Callee, Configuration, Module, Node};
use crate::rules::on_code;

pub struct Selection<'a> {
    pub module: &'a Module,
    pub node: &'a Node,
    pub wanted: BTreeSet<String>,
    /// What `lint` reports.
    positional: BTreeSet<String>,
}

impl Selection<'_> {
    pub fn wanted(&self) -> HashSet<&str> {
        self.wanted.iter().map(String::as_str).collect()
    }

    pub fn positional(&self) -> HashSet<&str> {
        self.positional.iter().map(String::as_str).collect()
    }
}

pub fn of<'a>(
    configuration: &'a Configuration,
    request: &MigrationRequest,
) -> Result<Vec<Selection<'a>>, Failure> {
    let mut selections: Vec<Selection<'a>> = Vec::new();
    let (mut numbers, mut waiting) = (HashMap::default(), vec![&*configuration.root]);
    while let Some(node) = waiting.pop() {
        if node.is_downloaded || numbers.contains_key(&Arc::as_ptr(&node.module)) {
            continue;
        }
        numbers.insert(Arc::as_ptr(&node.module), selections.len());
        selections.push(Selection {
            module: &node.module,
            node,
            wanted: BTreeSet::new(),
            positional: BTreeSet::new(),
        });
        waiting.extend(node.calls.values().rev().filter_map(Callee::node));
    }
    for (module, finding) in on_code::positional_blocks(configuration) {
        let Some(address) = request.lint.apply(finding).map(|finding| finding.subject.to_string())
        else {
            continue;
        };
        if let Some(&number) = numbers.get(&Arc::as_ptr(&module)) {
            selections[number].wanted.extend(request.blocks.is_empty().then(|| address.clone()));
            selections[number].positional.insert(address);
        }
    }
    for block in &request.blocks {
        let node =
            holder(configuration, block).map_err(|cause| Failure::of(block.to_string(), cause))?;
        if let Some(&number) = numbers.get(&Arc::as_ptr(&node.module)) {
            let (selection, address) = (&mut selections[number], block.last_block());
            // So that the same command can be run twice.
            let is_done =
                node.module.definition(address).is_some_and(|found| found.get("count").is_none())
                    && !selection.positional.contains(address)
                    && request.key.as_ref().is_none_or(|key| key.contains(super::code::INDEX));
            selection.wanted.extend((!is_done).then(|| address.to_owned()));
        }
    }
    selections.retain(|selection| !selection.wanted.is_empty());
    Ok(selections)
}

fn holder<'a>(configuration: &'a Configuration, block: &Address) -> Result<&'a Node, &'static str> {
    const MISSING: &str = "the code has no such block. Give its address from this folder's module";
    let node = block.module().iter().try_fold(&*configuration.root, |node, call| {
        let callee = call
            .block
            .strip_prefix("module.")
            .and_then(|name| node.calls.get(name))
            .ok_or(MISSING)?;
        callee
            .node()
            .filter(|child| !child.is_downloaded)
            .ok_or("it is in a downloaded module, which guard never edits")
    })?;
    let definition = node.module.definition(block.last_block()).ok_or(MISSING)?;
    definition
        .get("count")
        .or(definition.get("for_each"))
        .map(|_| node)
        .ok_or("it has neither count nor for_each")
}
