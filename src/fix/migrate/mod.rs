//! Rewrites `count` to `for_each`, so that the next plan holds moves and nothing else.

mod code;
mod draft;
mod edits;
mod family;
mod files;
mod history;
mod imports;
mod keys;
mod leftovers;
mod obstacles;
mod picks;
mod proof;
mod render;
mod repetition;
mod rounds;
mod sampling;
mod scheme;
pub mod secrets;
mod selection;
mod text;
mod witness;

use std::path::Path;

use foldhash::HashMap;

use crate::base::address::{Address, Move};
use crate::base::failure::{Failure, Location};
use crate::judge::lint;
use crate::lang::eval::Inputs;
use crate::lang::load::{Configuration, Definition, Kind};
use code::Code;
use draft::{Draft, Keyable};
use family::Member;
pub use files::Rewritten;
pub use obstacles::mentions;
pub use rounds::migrate;
use witness::Witnesses;

#[derive(Default)]
pub struct Request {
    /// If there are none, every block that `lint` reports.
    pub blocks: Vec<Address>,
    pub key: Option<String>,
    /// Callers will write their own `moved` blocks, so no values are needed.
    pub leaves_moves: bool,
    pub lint: lint::Options,
    pub objection: Option<Objection>,
}

/// Why a file must not be edited, with what would help.
pub type Objection = Box<dyn Fn(&Path) -> Option<String>>;

#[derive(Default)]
pub struct Migration {
    pub files: Vec<Rewritten>,
    pub moves: Vec<Move>,
    pub migrated: Vec<Migrated>,
    pub declined: Vec<Declined>,
}

pub struct Block {
    /// As its own module writes it.
    pub address: String,
    pub location: Option<Location>,
}

pub struct Migrated {
    pub block: Block,
    /// The arguments that still read a position.
    pub positional: Vec<String>,
    /// Some values, if only made-up ones, gave it instances to compare.
    pub is_proved: bool,
    /// Callers pass its length apart from its list, as they must for values that an apply makes.
    pub may_get_late_keys: bool,
    /// The local values that only its `count` read.
    pub leftovers: Vec<String>,
}

/// Blocks that line up by position, and so stay together.
pub struct Declined {
    pub blocks: Vec<Block>,
    /// With what would help.
    pub reason: String,
}

impl Block {
    fn of(code: &Code<'_>, definition: &Definition) -> Self {
        let location =
            code.module.file(definition.header).map(|file| file.location(definition.header));
        Self { address: definition.address.clone(), location }
    }
}

impl Declined {
    fn of(code: &Code<'_>, family: &[Member<'_>], reason: String) -> Self {
        Self {
            blocks: family.iter().map(|member| Block::of(code, member.definition)).collect(),
            reason,
        }
    }
}

/// With the new code, if there is any.
fn round(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &Request,
) -> Result<(Migration, Option<Configuration>), Failure> {
    let selections = selection::of(configuration, request)?;
    if selections.is_empty() {
        return Ok((Migration::default(), None));
    }
    let mut witnesses = Witnesses::new(configuration, inputs)?;
    let modules: Vec<Code<'_>> =
        selections.iter().map(|selection| Code::new(selection.module)).collect();
    let (mut families, mut declined) = (Vec::new(), Vec::new());
    for (number, (code, selection)) in modules.iter().zip(&selections).enumerate() {
        let unread = obstacles::unread_files(code, &*configuration.files);
        let mut keys: HashMap<&str, String> = HashMap::default();
        for members in
            in_order(family::families(code, &selection.wanted(), &selection.positional()))
        {
            let is_named = request.blocks.is_empty()
                || members.iter().any(|member| selection.wanted.contains(member.address()));
            let inherited: Vec<String> = members
                .iter()
                .flat_map(|member| &member.partners)
                .filter_map(|partner| keys.get(partner).cloned())
                .collect();
            let key = match (
                obstacles::find(code, selection.node, &members, &unread, request),
                request.key.as_ref().filter(|_| is_named),
            ) {
                (Some(obstacle), _) => Err(obstacle),
                (None, Some(key)) => keys::given(code, &members, key, &mut witnesses),
                (None, None) => {
                    keys::choose(code, &members, &inherited, &mut witnesses).map_err(|fault| {
                        format!(
                            "{fault}. Give each instance a name in the list, or pass one with --key"
                        )
                    })
                }
            };
            let key = key.and_then(|key| {
                let has_values = request.leaves_moves
                    || has_values(configuration, code, &members, &key, &mut witnesses);
                has_values.then_some(key).ok_or_else(|| NO_VALUES.to_owned())
            });
            match key {
                Ok(key) => {
                    keys.extend(
                        members.iter().map(|member| (member.address(), key.snippet.text.clone())),
                    );
                    families.push(Keyable { module: number, members, key });
                }
                Err(reason) => declined.push(Declined::of(code, &members, reason)),
            }
        }
    }

    let all: Vec<&Keyable<'_>> = families.iter().collect();
    let mut accepted = (Vec::new(), Draft::default());
    let mut waiting = vec![&all[..]];
    // All at once, and by halves only where that fails.
    while let Some(batch) = waiting.pop().filter(|batch| !batch.is_empty()) {
        let tried = [&accepted.0[..], batch].concat();
        match (draft::proved(configuration, &modules, &tried, &mut witnesses, request), batch) {
            (Ok(draft), _) => accepted = (tried, draft),
            (Err(difference), [family]) => {
                let reason = format!(
                    "guard's rewrite does not keep everything as it is: {difference}. Make this one by hand"
                );
                declined.push(Declined::of(&modules[family.module], &family.members, reason));
            }
            (Err(_), _) => waiting.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]]),
        }
    }
    let Draft { files, moves, migrated, result } = accepted.1;
    let migration = Migration {
        files,
        moves: if request.leaves_moves { Vec::new() } else { moves },
        migrated,
        declined,
    };
    Ok((migration, result))
}

const NO_VALUES: &str = "the values that decide its instances are not at hand, so there can be no moved blocks. Pass them with --var-file or --var, or pass --no-moved if callers will run `diff`";

/// A reusable module whose defaults give it no instance says nothing of its callers' values.
fn has_values<'a>(
    configuration: &Configuration,
    code: &Code<'a>,
    family: &[Member<'a>],
    key: &keys::Key,
    witnesses: &mut Witnesses<'a>,
) -> bool {
    let stored = family.iter().filter(|member| member.definition.kind != Kind::Data);
    let blocks: Vec<_> =
        stored.flat_map(|member| witnesses.at_hand.keys(code, member, &key.snippet.expr)).collect();
    let mut instances = blocks
        .iter()
        .flat_map(|keyed| {
            keyed.values.iter().map(|(old, new)| (keyed.block.with_key(old.clone()), new))
        })
        .peekable();
    (configuration.is_root || instances.peek().is_some())
        && instances.all(|(address, key)| {
            draft::is_certain(&address) && key.as_ref().and_then(witness::text).is_some()
        })
}

/// Each family after those that it takes instances of, whose keys it may need.
fn in_order(families: Vec<Vec<Member<'_>>>) -> Vec<Vec<Member<'_>>> {
    let numbers: HashMap<&str, usize> = families
        .iter()
        .zip(0..)
        .flat_map(|(family, number)| family.iter().map(move |member| (member.address(), number)))
        .collect();
    let mut graph = petgraph::Graph::<(), (), petgraph::Directed, usize>::default();
    let nodes: Vec<_> = families.iter().map(|_| graph.add_node(())).collect();
    for (family, &node) in families.iter().zip(&nodes) {
        let partners = family
            .iter()
            .flat_map(|member| &member.partners)
            .filter_map(|partner| numbers.get(partner));
        graph.extend_with_edges(partners.map(|&partner| (node, nodes[partner])));
    }
    let mut families: Vec<Option<_>> = families.into_iter().map(Some).collect();
    petgraph::algo::kosaraju_scc(&graph)
        .into_iter()
        .flatten()
        .filter_map(|node| families[node.index()].take())
        .collect()
}
