//! A set of groups with their keys, written out and proved together.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::code::ModuleCode;
use super::edits::{self, Edited};
use super::evaluation::{self, Evaluation, Evaluations, Keyed};
use super::group::Member;
use super::keys::KeyChoice;
use super::proof::Rekeying;
use super::render::Schemes;
use super::scheme::Scheme;
use super::{BlockSite, Migrated, MigrationRequest, imports, prior_moves};
use crate::base::address::{self, Address, Move};
use crate::finding::Finding;
use crate::lang::edit::files::{Rewritten, applied};
use crate::lang::eval::{self, Inputs};
use crate::lang::load::{self, Configuration, Definition, Kind};
use crate::rules::on_code;

/// A group that has a key. `module` is a position in the list of modules.
pub struct KeyedGroup<'a> {
    pub module: usize,
    pub members: Vec<Member<'a>>,
    pub key: KeyChoice,
}

#[derive(Default)]
pub struct Draft {
    pub files: Vec<Rewritten>,
    pub moves: Vec<Move>,
    pub migrated: Vec<Migrated>,
    /// The code with those files in it.
    pub result: Option<Configuration>,
}

/// The error says what would differ.
pub fn proved<'a>(
    configuration: &'a Configuration,
    modules: &[ModuleCode<'a>],
    groups: &[&KeyedGroup<'a>],
    evaluations: &mut Evaluations<'a>,
    request: &MigrationRequest,
) -> Result<Draft, String> {
    let at_hand =
        rekeying(modules, groups, &mut evaluations.at_hand).ok_or("the keys are not unique")?;
    let mut draft = Draft { moves: at_hand.moves(), ..Draft::default() };
    prior_moves::check(&configuration.root, &draft.moves)?;

    let root = &configuration.root;
    let mut by_module = BTreeMap::<usize, Vec<&KeyedGroup<'a>>>::new();
    groups.iter().for_each(|group| by_module.entry(group.module).or_default().push(group));
    let mut work: Vec<_> =
        by_module.into_iter().map(|(number, groups)| (&modules[number], groups)).collect();
    // Its imports may point into a module that changes.
    let is_root = |code: &ModuleCode<'_>| std::ptr::eq(code.module, &*root.module);
    let importer = (root.module.all(Kind::Import).next().is_some()
        && !work.iter().any(|(code, _)| is_root(code)))
    .then(|| ModuleCode::new(&root.module));
    work.extend(importer.iter().map(|code| (code, Vec::new())));
    let members = groups.iter().flat_map(|group| &group.members);
    let migrated = members.map(|member| std::ptr::from_ref(member.definition)).collect();
    for (code, groups) in work {
        let schemes = schemes(code, &groups);
        let mut edited = match is_root(code) {
            true => imports::follow(root, code, &migrated, &at_hand)?,
            false => Vec::new(),
        };
        edited.extend(edits::of(code, &schemes));
        let files = edits::rewritten(code.module, &edited).ok_or("two edits would overlap")?;
        let unread_locals = UnreadLocals::new(&edited, &files);
        draft.migrated.extend(edited.iter().filter(|edited| edited.for_each.is_some()).filter_map(
            |edited| {
                let traits = schemes.get(edited.definition.address.as_str())?.key.traits;
                Some(Migrated {
                    block: BlockSite::of(code, edited.definition),
                    positional: edited
                        .positional
                        .iter()
                        .map(|&argument| argument.to_owned())
                        .collect(),
                    is_proved: traits.has_known_keys,
                    leftovers: unread_locals.of(code, edited.definition),
                })
            },
        ));
        draft.files.extend(files);
    }

    let new = applied(configuration, &draft.files)
        .map_err(|failure| format!("the new code would not load: {}", failure.cause))?;
    compare_all(&new, modules, groups, evaluations, &at_hand, request)?;
    if request.omits_moves {
        check_lint(configuration, &new, &draft.migrated, request)?;
    }
    Ok(Draft { result: Some(new), ..draft })
}

/// A major release that leaves `lint` something to report would need another one.
fn check_lint(
    old: &Configuration,
    new: &Configuration,
    migrated: &[Migrated],
    request: &MigrationRequest,
) -> Result<(), String> {
    let findings = |code| {
        on_code::findings(code).into_iter().filter_map(|(_, finding)| request.lint.apply(finding))
    };
    let block = |finding: &Finding| {
        (finding.subject.to_string(), finding.location.as_ref().map(|at| at.file.clone()))
    };
    let rewritten: HashSet<_> =
        migrated.iter().map(|migrated| super::name(&migrated.block)).collect();
    let known: HashSet<_> =
        findings(old).map(|finding| (finding.rule.name, block(&finding))).collect();
    let is_ours = |finding: &Finding| match on_code::is_positional(finding) {
        // Any other block is left to the next round.
        true => rewritten.contains(&block(finding)),
        false => !known.contains(&(finding.rule.name, block(finding))),
    };
    findings(new).find(is_ours).map_or(Ok(()), |finding| {
        Err(format!("`lint` would report {}, as {}", finding.rule.name, finding.message.title))
    })
}

/// With the values at hand, and with made-up ones.
fn compare_all<'a>(
    new: &Configuration,
    modules: &[ModuleCode<'a>],
    groups: &[&KeyedGroup<'a>],
    evaluations: &mut Evaluations<'a>,
    at_hand: &Rekeying,
    request: &MigrationRequest,
) -> Result<(), String> {
    let compare = |evaluation: &Evaluation<'a>, rekeying: &Rekeying, excuses_errors: bool| {
        let old = &evaluation.expansion;
        let inputs = Inputs { former: rekeying.former(old), ..evaluation.inputs.clone() };
        let expansion = eval::expand(new, &inputs).map_err(|failure| failure.cause)?;
        rekeying.difference(old, &expansion, excuses_errors).map_or(Ok(()), Err)
    };
    // A module's defaults need not be values that anyone could plan with.
    compare(&evaluations.at_hand, at_hand, request.omits_moves)?;
    // Made-up values that the old code cannot digest prove nothing.
    for sample in evaluations.samples.iter_mut().filter(|sample| sample.expansion.errors.is_empty())
    {
        let Some(rekeying) = rekeying(modules, groups, sample) else { continue };
        compare(sample, &rekeying, true)
            .map_err(|difference| format!("for some callers, {difference}"))?;
    }
    Ok(())
}

fn schemes<'a>(code: &ModuleCode<'a>, groups: &[&KeyedGroup<'a>]) -> Schemes<'a> {
    let mut taken = HashSet::default();
    let members =
        groups.iter().flat_map(|group| group.members.iter().map(|member| (member, &group.key)));
    let scheme = |(member, key): (&Member<'a>, &KeyChoice)| {
        let stem = local_stem(member.definition);
        let mut names = [format!("{stem}_keys")]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}_keys_{number}")));
        let local = names.find(|name| {
            code.module.definition(&format!("local.{name}")).is_none() && taken.insert(name.clone())
        });
        (
            member.address(),
            Scheme::new(code, member.clone(), key.clone(), local.unwrap_or_default()),
        )
    };
    members.map(scheme).collect()
}

/// `public_subnet` for `aws_subnet.public`.
fn local_stem(definition: &Definition) -> String {
    let ty = definition
        .labels
        .first()
        .filter(|_| definition.kind != Kind::Module)
        .map_or("", |label| &label.text);
    let noun = ty.split_once('_').map_or(ty, |(_, noun)| noun);
    match definition.name() {
        name if noun.is_empty() || name.contains(noun) => name.to_owned(),
        "this" | "main" | "default" => noun.to_owned(),
        name => format!("{name}_{noun}"),
    }
    .replace('-', "_")
}

/// Nothing if these values give a key twice, or none.
fn rekeying<'a>(
    modules: &[ModuleCode<'a>],
    groups: &[&KeyedGroup<'a>],
    evaluation: &mut Evaluation<'a>,
) -> Option<Rekeying> {
    let mut rekeying = Rekeying::default();
    for KeyedGroup { module, members, key } in groups {
        for Keyed { block, values } in members
            .iter()
            .flat_map(|member| evaluation.keys(&modules[*module], member, &key.snippet.expr))
        {
            let mut seen = HashSet::default();
            for (old, value) in values {
                let is_known = is_certain(&block.with_key(old.clone()));
                match value.as_ref().map(|value| (evaluation::text(value), value.as_symbol())) {
                    Some((Some(text), _)) if is_known && seen.insert(text.clone()) => {
                        rekeying.keys.insert(block.with_key(old), address::Key::Name(text.into()));
                    }
                    Some((_, Some(_))) => drop(rekeying.open.insert(block.without_keys())),
                    _ if !is_known => drop(rekeying.open.insert(block.without_keys())),
                    _ => return None,
                }
            }
        }
    }
    Some(rekeying)
}

pub fn is_certain(address: &Address) -> bool {
    address.steps().iter().all(|step| step.key != address::Key::Unknown)
}

/// Finds the local values that only a `count` read.
struct UnreadLocals<'b> {
    edited: HashSet<&'b str>,
    /// The local values that the rewritten files name.
    named: HashSet<&'b str>,
}

impl<'b> UnreadLocals<'b> {
    fn new(edited: &'b [Edited<'_>], files: &'b [Rewritten]) -> Self {
        let ends_a_name = |letter: char| !letter.is_alphanumeric() && !"_-".contains(letter);
        let named = files.iter().flat_map(|file| file.new.split("local.").skip(1));
        Self {
            edited: edited.iter().map(|edited| edited.definition.address.as_str()).collect(),
            named: named.filter_map(|rest| rest.split(ends_a_name).next()).collect(),
        }
    }

    fn of(&self, code: &ModuleCode<'_>, block: &Definition) -> Vec<String> {
        let read = block.get("count").into_iter().flat_map(load::references_in);
        let mut unread: Vec<String> = read
            .filter_map(|reference| code.module.definition(&reference.address))
            .filter(|local| local.kind == Kind::Local && !self.named.contains(local.name()))
            .filter(|local| {
                let users = code.users(&local.address);
                users.first().is_some_and(|first| first.address == block.address)
                    && users.iter().all(|user| self.edited.contains(user.address.as_str()))
            })
            .map(|local| local.address.clone())
            .collect();
        unread.sort();
        unread.dedup();
        unread
    }
}
