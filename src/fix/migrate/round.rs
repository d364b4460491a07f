//! One round: a key for each family of blocks, and the rewrites that can be proved.

use foldhash::HashMap;

use super::code::ModuleCode;
use super::draft::{self, Draft, Keyable};
use super::family::{self, Member};
use super::witness::{self, Witnesses};
use super::{Declined, Migration, MigrationRequest, keys, obstacles, selection};
use crate::base::failure::Failure;
use crate::lang::eval::Inputs;
use crate::lang::load::{Configuration, Kind};

/// With the new code, if there is any.
pub fn round(
    configuration: &Configuration,
    inputs: &Inputs,
    request: &MigrationRequest,
) -> Result<(Migration, Option<Configuration>), Failure> {
    let selections = selection::of(configuration, request)?;
    if selections.is_empty() {
        return Ok((Migration::default(), None));
    }
    let mut witnesses = Witnesses::new(configuration, inputs)?;
    let modules: Vec<ModuleCode<'_>> =
        selections.iter().map(|selection| ModuleCode::new(selection.module)).collect();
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

    let Draft { files, moves, migrated, result } =
        provable(configuration, &modules, &families, &mut witnesses, request, &mut declined);
    let migration = Migration {
        files,
        moves: if request.leaves_moves { Vec::new() } else { moves },
        migrated,
        declined,
    };
    Ok((migration, result))
}

/// The draft of those families whose rewrite is proved. The others are declined.
fn provable<'a>(
    configuration: &'a Configuration,
    modules: &[ModuleCode<'a>],
    families: &[Keyable<'a>],
    witnesses: &mut Witnesses<'a>,
    request: &MigrationRequest,
    declined: &mut Vec<Declined>,
) -> Draft {
    let all: Vec<&Keyable<'_>> = families.iter().collect();
    let mut accepted = (Vec::new(), Draft::default());
    let mut waiting = vec![&all[..]];
    // All at once, and by halves only where that fails.
    while let Some(batch) = waiting.pop().filter(|batch| !batch.is_empty()) {
        let tried = [&accepted.0[..], batch].concat();
        match (draft::proved(configuration, modules, &tried, witnesses, request), batch) {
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
    accepted.1
}

const NO_VALUES: &str = "the values that decide its instances are not at hand, so there can be no moved blocks. Pass them with --var-file or --var, or pass --no-moved if callers will run `diff`";

/// A reusable module whose defaults give it no instance says nothing of its callers' values.
fn has_values<'a>(
    configuration: &Configuration,
    code: &ModuleCode<'a>,
    family: &[Member<'a>],
    key: &keys::KeyChoice,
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
