//! The plan's `configuration`: which blocks exist, what they set, and what they refer to.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::leaves::Leaves;
use crate::base::address::is_local_source;
use crate::change::model::{Block, SEPARATOR};
use crate::change::wiring::{Source, Wired, Wiring, link_blocks};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PlannedCode {
    root_module: Module,
    provider_config: BTreeMap<String, Provider>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Provider {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    expression: Leaves,
}

#[derive(Default)]
struct Expressions {
    leaves: Leaves,
    /// An argument that only calls a function has no leaves.
    names: Vec<String>,
}

impl<'de> Deserialize<'de> for Expressions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let names: BTreeMap<String, IgnoredAny> =
            serde_json::from_str(json.get()).unwrap_or_default();
        Ok(Self {
            leaves: serde_json::from_str(json.get()).map_err(D::Error::custom)?,
            names: names.into_keys().collect(),
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Module {
    resources: Vec<Written>,
    module_calls: BTreeMap<String, Written>,
    variables: BTreeMap<String, Variable>,
    outputs: BTreeMap<String, Output>,
}

/// A resource or a module call.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    address: String,
    source: Option<String>,
    provider_config_key: Option<Box<str>>,
    depends_on: Leaves,
    expressions: Expressions,
    count_expression: Leaves,
    for_each_expression: Leaves,
    module: Module,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    sensitive: bool,
}

impl Module {
    /// Its resources and calls, each with its address in the module.
    fn blocks(&self) -> impl Iterator<Item = (String, &Written)> {
        let calls = self.module_calls.iter().map(|(name, call)| (format!("module.{name}"), call));
        self.resources.iter().map(|resource| (resource.address.clone(), resource)).chain(calls)
    }
}

impl PlannedCode {
    pub fn sensitive_variables(&self) -> impl Iterator<Item = &String> {
        self.root_module
            .variables
            .iter()
            .filter(|(_, variable)| variable.sensitive)
            .map(|(name, _)| name)
    }

    pub fn aliased(&self) -> HashSet<String> {
        let mut seen = HashSet::default();
        self.provider_config
            .values()
            .filter(|provider| !seen.insert(&provider.name))
            .map(|provider| provider.name.clone())
            .collect()
    }

    pub fn wiring(&self) -> Wiring {
        let (mut wiring, mut pending) =
            (Wiring::default(), vec![(String::new(), &self.root_module)]);
        while let Some((prefix, module)) = pending.pop() {
            for (name, written) in module.blocks() {
                let named =
                    written.expressions.names.iter().map(|name| (name.clone(), Source::Constant));
                let links = [
                    links("", &written.expressions.leaves),
                    links("for_each", &written.for_each_expression),
                    named.collect(),
                ]
                .concat();
                let waits_for =
                    written.depends_on.iter().filter_map(|(_, text)| match Source::parse(text)? {
                        Source::Reference(block, _) => Some(block),
                        _ => None,
                    });
                wiring.0.insert(
                    format!("{prefix}{name}"),
                    Wired { links, waits_for: waits_for.collect(), ..Wired::default() },
                );
                pending.push((format!("{prefix}{name}."), &written.module));
            }
            for (name, output) in &module.outputs {
                let links = [
                    links("value", &output.expression),
                    vec![("value".to_owned(), Source::Constant)],
                ]
                .concat();
                wiring
                    .0
                    .insert(format!("{prefix}output.{name}"), Wired { links, ..Wired::default() });
            }
        }
        wiring
    }

    pub fn blocks(&self) -> HashMap<String, Block> {
        let mut blocks = Vec::new();
        add_module(&self.root_module, "", &|variable| Some(variable.into()), &mut blocks);
        link_blocks(blocks)
    }
}

/// `from_root` gives the root module's variable that one of this module is set from.
fn add_module(
    module: &Module,
    prefix: &str,
    from_root: &dyn Fn(&str) -> Option<Box<str>>,
    blocks: &mut Vec<(String, String, Block)>,
) {
    for (name, written) in module.blocks() {
        let repetition = || {
            references(&written.count_expression).chain(references(&written.for_each_expression))
        };
        let all = references(&written.expressions.leaves).chain(repetition());
        let block = Block {
            arguments: arguments(&written.expressions.leaves),
            parents: all.map(|reference| block_of(reference).into()).collect(),
            repeated_over: repetition().map(Into::into).collect(),
            counted_by: only_variable(references(&written.count_expression)).and_then(from_root),
            is_downloaded: written.source.as_deref().is_some_and(|source| !is_local_source(source)),
            provider: written.provider_config_key.clone(),
            ..Block::default()
        };
        blocks.push((prefix.to_owned(), name.clone(), block));
        let passed = |variable: &str| {
            let path = format!("{variable}{SEPARATOR}references");
            let found = written.expressions.leaves.iter().filter(|(at, _)| *at == path);
            from_root(only_variable(found.map(|(_, reference)| reference))?)
        };
        add_module(&written.module, &format!("{prefix}{name}."), &passed, blocks);
    }
}

/// A plan lists each reference, and then each start of it.
fn links(outer: &str, expressions: &Leaves) -> Vec<(String, Source)> {
    let (mut links, mut last) = (Vec::new(), ("", ""));
    for (path, text) in expressions.iter().filter(|(path, _)| !path.contains("constant_value")) {
        let is_a_start = last.0 == path
            && last.1.strip_prefix(text).is_some_and(|rest| rest.starts_with(['.', '[']));
        let argument = path
            .strip_suffix("references")
            .filter(|_| !is_a_start)
            .map(|inner| format!("{outer}{}", inner.trim_end_matches(SEPARATOR)));
        links.extend(argument.and_then(|argument| Some((argument, Source::parse(text)?))));
        last = (path, text);
    }
    links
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
