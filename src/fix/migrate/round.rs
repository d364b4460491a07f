//! One round: a key for each group of blocks, and the rewrites that can be proved.

use foldhash::HashMap;

use super::code::ModuleCode;
use super::draft::{self, Draft, KeyedGroup};
use super::evaluation::{self, Evaluations};
use super::group::{self, Member};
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
    let mut evaluations = Evaluations::new(configuration, inputs, request.omits_moves)?;
    let modules: Vec<ModuleCode<'_>> =
        selections.iter().map(|selection| ModuleCode::new(selection.module)).collect();
    let (mut groups, mut declined) = (Vec::new(), Vec::new());
    for (number, (code, selection)) in modules.iter().zip(&selections).enumerate() {
        let unread = obstacles::unread_files(code, &*configuration.files);
        let mut keys: HashMap<&str, String> = HashMap::default();
        for members in in_order(group::groups(code, &selection.wanted(), &selection.positional())) {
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
                (None, Some(key)) => keys::given(code, &members, key, &mut evaluations),
                (None, None) => {
                    keys::choose(code, &members, &inherited, &mut evaluations).map_err(|fault| {
                        format!(
                            "{fault}. Give each instance a name in the list, or pass one with --key"
                        )
                    })
                }
            };
            let key = key.and_then(|key| {
                let has_values = request.omits_moves
                    || has_values(configuration, code, &members, &key, &mut evaluations);
                has_values.then_some(key).ok_or_else(|| NO_VALUES.to_owned())
            });
            match key {
                Ok(key) => {
                    keys.extend(
                        members.iter().map(|member| (member.address(), key.snippet.text.clone())),
                    );
                    groups.push(KeyedGroup { module: number, members, key });
                }
                Err(reason) => declined.push(Declined::of(code, &members, reason)),
            }
        }
    }

    let Draft { files, moves, migrated, result } =
        provable(configuration, &modules, &groups, &mut evaluations, request, &mut declined);
    let migration = Migration {
        files,
        moves: if request.omits_moves { Vec::new() } else { moves },
        migrated,
        declined,
    };
    Ok((migration, result))
}

/// The draft of those groups whose rewrite is proved. The others are declined.
fn provable<'a>(
    configuration: &'a Configuration,
    modules: &[ModuleCode<'a>],
    groups: &[KeyedGroup<'a>],
    evaluations: &mut Evaluations<'a>,
    request: &MigrationRequest,
    declined: &mut Vec<Declined>,
) -> Draft {
    let all: Vec<&KeyedGroup<'_>> = groups.iter().collect();
    let mut accepted = (Vec::new(), Draft::default());
    let mut waiting = vec![&all[..]];
    // All at once, and by halves only where that fails.
    while let Some(batch) = waiting.pop().filter(|batch| !batch.is_empty()) {
        let tried = [&accepted.0[..], batch].concat();
        match (draft::proved(configuration, modules, &tried, evaluations, request), batch) {
            (Ok(draft), _) => accepted = (tried, draft),
            (Err(difference), [group]) => {
                let reason = format!(
                    "guard's rewrite does not pass its own check: {difference}. Make this one by hand"
                );
                declined.push(Declined::of(&modules[group.module], &group.members, reason));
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
    group: &[Member<'a>],
    key: &keys::KeyChoice,
    evaluations: &mut Evaluations<'a>,
) -> bool {
    let stored = group.iter().filter(|member| member.definition.kind != Kind::Data);
    let blocks: Vec<_> = stored
        .flat_map(|member| evaluations.at_hand.keys(code, member, &key.snippet.expr))
        .collect();
    let mut instances = blocks
        .iter()
        .flat_map(|keyed| {
            keyed.values.iter().map(|(old, new)| (keyed.block.with_key(old.clone()), new))
        })
        .peekable();
    (configuration.is_root || instances.peek().is_some())
        && instances.all(|(address, key)| {
            draft::is_certain(&address) && key.as_ref().and_then(evaluation::text).is_some()
        })
}

/// Each group after those that it takes instances of, whose keys it may need.
fn in_order(groups: Vec<Vec<Member<'_>>>) -> Vec<Vec<Member<'_>>> {
    let numbers: HashMap<&str, usize> = groups
        .iter()
        .zip(0..)
        .flat_map(|(group, number)| group.iter().map(move |member| (member.address(), number)))
        .collect();
    let mut graph = petgraph::Graph::<(), (), petgraph::Directed, usize>::default();
    let nodes: Vec<_> = groups.iter().map(|_| graph.add_node(())).collect();
    for (group, &node) in groups.iter().zip(&nodes) {
        let partners = group
            .iter()
            .flat_map(|member| &member.partners)
            .filter_map(|partner| numbers.get(partner));
        graph.extend_with_edges(partners.map(|&partner| (node, nodes[partner])));
    }
    let mut groups: Vec<Option<_>> = groups.into_iter().map(Some).collect();
    petgraph::algo::kosaraju_scc(&graph)
        .into_iter()
        .flatten()
        .filter_map(|node| groups[node.index()].take())
        .collect()
}
