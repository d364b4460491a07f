//! Which other guard sees the replacement of a block's objects.

use foldhash::HashMap;

use super::Address;
use crate::base::address::{Key, Step};
use crate::change::code::outline::{Outline, Watcher};
use crate::change::sights::{Entry, Finder, parse_pattern};
use crate::lang::eval::Expansion;
use crate::lang::load::{Configuration, Definition, Kind, Module, references_in};
use crate::lang::syntax::ExprKind;

pub fn guards<'a>(module: &'a Module, ty: &'a str) -> impl Iterator<Item = &'a Definition> {
    module
        .all(Kind::Resource)
        .filter(move |block| block.labels.first().is_some_and(|label| label.text == ty))
}

/// The `mode` of a guard or of the provider, if it lets every plan pass.
pub fn loose_mode(block: &Definition) -> Option<&str> {
    block.get("mode")?.as_str().filter(|mode| ["warn", "silent"].contains(mode))
}

/// The blocks that a `guard_instances` protects, as their module names them.
pub fn guarded_by(guard: &Definition) -> impl Iterator<Item = String> {
    let found =
        guard.get("ids").into_iter().flat_map(references_in).map(|reference| reference.address);
    let written = guard.get("address").and_then(|text| text.as_str()?.parse::<Address>().ok());
    found.chain(written.map(|address| address.with_key(Key::None).to_string()))
}

/// `expansion` shows which blocks have instances.
pub fn mark(outline: &mut Outline, configuration: &Configuration, expansion: &Expansion<'_>) {
    let filled = filled_blocks(expansion);
    if let Some(watch) = guards(&configuration.root.module, "guard_watch").next() {
        let patterns = watch.get("objects").into_iter().flat_map(|objects| match &objects.kind {
            ExprKind::Object(entries) => &entries[..],
            _ => &[],
        });
        let patterns = patterns.filter_map(|(key, _)| parse_pattern(key.as_str()?));
        let watched: HashMap<Address, bool> = patterns
            .map(|pattern| (pattern.without_keys(), is_whole(&pattern, expansion, &filled)))
            .collect();
        let mut finder = Finder::new(&configuration.root, &|_| true);
        for (block, code) in outline
            .blocks
            .iter_mut()
            .filter(|(block, code)| code.call.is_none() && filled.contains_key(block))
        {
            // An entry that misses instances is out of date, unless a new one would miss them too.
            let is_better = |entry: Entry| {
                let shows_all = |pattern: Address| is_whole(&pattern, expansion, &filled);
                !entry.shadows.iter().any(|other| filled.contains_key(other))
                    && (!watched.contains_key(block)
                        || parse_pattern(&entry.pattern).is_some_and(shows_all))
            };
            code.watcher = match watched.get(block) {
                Some(true) => Watcher::Watch,
                _ if finder.entry(block).is_some_and(is_better) => Watcher::None,
                _ => Watcher::OutOfSight,
            };
        }
    }
    let wired = expansion.blocks.iter().filter(|block| {
        block.address.resource_type() == "guard_instances" && loose_mode(block.definition).is_none()
    });
    for guard in wired {
        let blocks =
            guarded_by(guard.definition).map(|block| Step { block: block.into(), key: Key::None });
        for block in
            blocks.filter_map(|step| Address::new(guard.address.without_keys().module(), &[step]))
        {
            outline.blocks.entry(block).and_modify(|code| code.watcher = Watcher::Instances);
        }
    }
}

/// Each block that has instances, with where it stands in the expansion.
pub fn filled_blocks(expansion: &Expansion<'_>) -> HashMap<Address, Vec<usize>> {
    let mut filled: HashMap<Address, Vec<usize>> = HashMap::default();
    for (block, position) in
        expansion.blocks.iter().zip(0..).filter(|(block, _)| !block.instances.is_empty())
    {
        filled.entry(block.address.without_keys()).or_default().push(position);
    }
    filled
}

/// Whether an entry stands for every instance of its block.
fn is_whole(
    pattern: &Address,
    expansion: &Expansion<'_>,
    filled: &HashMap<Address, Vec<usize>>,
) -> bool {
    let blocks = filled
        .get(&pattern.without_keys())
        .into_iter()
        .flatten()
        .map(|&position| &expansion.blocks[position]);
    let mut instances = blocks.flat_map(|block| {
        block.instances.iter().map(|instance| block.address.with_key(instance.key.clone()))
    });
    instances.all(|instance| {
        let mut keys = pattern
            .steps()
            .iter()
            .zip(instance.steps())
            .map(|(ours, theirs)| (&ours.key, &theirs.key));
        keys.all(|(ours, theirs)| ours == theirs || [ours, theirs].contains(&&Key::Unknown))
    })
}
