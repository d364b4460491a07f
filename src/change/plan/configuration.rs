//! The plan's `configuration`: which blocks exist, what they set, and what they refer to.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;

use super::leaves::Leaves;
use crate::base::address::is_local_source;
use crate::change::model::{Block, SEPARATOR};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PlannedCode {
    root_module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    resources: Vec<Written>,
    module_calls: BTreeMap<String, Written>,
    variables: BTreeMap<String, Variable>,
}

/// A resource or a module call.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    address: String,
    source: Option<String>,
    expressions: Leaves,
    count_expression: Leaves,
    for_each_expression: Leaves,
    module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    sensitive: bool,
}

impl PlannedCode {
    pub fn sensitive_variables(&self) -> impl Iterator<Item = &String> {
        self.root_module
            .variables
            .iter()
            .filter(|(_, variable)| variable.sensitive)
            .map(|(name, _)| name)
    }

    pub fn blocks(&self) -> HashMap<String, Block> {
        let mut blocks = HashMap::default();
        add_module(&self.root_module, "", &|variable| Some(variable.into()), &mut blocks);
        blocks
    }
}

/// `from_root` gives the root module's variable that one of this module is set from.
fn add_module(
    module: &Module,
    prefix: &str,
    from_root: &dyn Fn(&str) -> Option<Box<str>>,
    blocks: &mut HashMap<String, Block>,
) {
    let calls = module.module_calls.iter().map(|(name, call)| (format!("module.{name}"), call));
    let all: Vec<_> = module
        .resources
        .iter()
        .map(|resource| (resource.address.clone(), resource))
        .chain(calls)
        .collect();
    for (name, written) in &all {
        let repetition =
            references(&written.count_expression).chain(references(&written.for_each_expression));
        let block = Block {
            arguments: arguments(&written.expressions),
            repeated_over: repetition.map(Into::into).collect(),
            counted_by: only_variable(references(&written.count_expression)).and_then(from_root),
            is_downloaded: written.source.as_deref().is_some_and(|source| !is_local_source(source)),
            ..Block::default()
        };
        blocks.insert(format!("{prefix}{name}"), block);
        let passed = |variable: &str| {
            let path = format!("{variable}{SEPARATOR}references");
            let found = written.expressions.iter().filter(|(at, _)| *at == path);
            from_root(only_variable(found.map(|(_, reference)| reference))?)
        };
        add_module(&written.module, &format!("{prefix}{name}."), &passed, blocks);
    }
    for (name, written) in &all {
        let parts = [&written.expressions, &written.count_expression, &written.for_each_expression];
        let mut targets: Vec<&str> = parts.into_iter().flat_map(references).map(block_of).collect();
        targets.sort_unstable();
        targets.dedup();
        targets.retain(|target| blocks.contains_key(&format!("{prefix}{target}")));
        for target in targets {
            blocks.entry(format!("{prefix}{name}")).or_default().parents.push(target.into());
            blocks
                .entry(format!("{prefix}{target}"))
                .or_default()
                .children
                .push(name.as_str().into());
        }
    }
}

fn references(expressions: &Leaves) -> impl Iterator<Item = &str> {
    expressions
        .iter()
        .filter(|(path, _)| path.rsplit(SEPARATOR).next() == Some("references"))
        .map(|leaf| leaf.1)
}

/// The name of the variable, if the references are all to one.
fn only_variable<'a>(mut references: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = block_of(references.next()?);
    references.all(|other| block_of(other) == first).then_some(first.strip_prefix("var.")?)
}

/// `t.n` of `t.n[0].id`.
fn block_of(reference: &str) -> &str {
    reference.match_indices(['.', '[']).nth(1).map_or(reference, |(at, _)| &reference[..at])
}

fn arguments(expressions: &Leaves) -> Vec<Box<str>> {
    let argument = |path: &str| {
        let keys =
            path.split(SEPARATOR).take_while(|key| !["references", "constant_value"].contains(key));
        keys.collect::<Vec<_>>().join(&SEPARATOR.to_string()).into()
    };
    let mut arguments: Vec<Box<str>> = expressions.paths().map(argument).collect();
    arguments.sort_unstable();
    arguments.dedup();
    arguments
}
