//! A set of families with their keys, written out and proved together.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::code::ModuleCode;
use super::family::Member;
use super::keys::KeyChoice;
use super::leftovers::UnreadLocals;
use super::proof::Rekeying;
use super::render::Schemes;
use super::scheme::Scheme;
use super::witness::{self, Keyed, Witness, Witnesses};
use super::{BlockSite, Migrated, MigrationRequest, edits, files, history, imports};
use crate::base::address::{self, Address, Move};
use crate::lang::edit::files::{Rewritten, applied};
use crate::lang::eval::{self, Inputs};
use crate::lang::load::{Configuration, Definition, Kind};

/// A family that has a key. `module` is a position in the list of modules.
pub struct Keyable<'a> {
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
    families: &[&Keyable<'a>],
    witnesses: &mut Witnesses<'a>,
    request: &MigrationRequest,
) -> Result<Draft, String> {
    let at_hand =
        rekeying(modules, families, &mut witnesses.at_hand).ok_or("the keys are not unique")?;
    let mut draft = Draft { moves: at_hand.moves(), ..Draft::default() };
    history::check(&configuration.root, &draft.moves)?;

    let root = &configuration.root;
    let mut by_module = BTreeMap::<usize, Vec<&Keyable<'a>>>::new();
    families.iter().for_each(|family| by_module.entry(family.module).or_default().push(family));
    let mut work: Vec<_> =
        by_module.into_iter().map(|(number, families)| (&modules[number], families)).collect();
    // Its imports may point into a module that changes.
    let is_root = |code: &ModuleCode<'_>| std::ptr::eq(code.module, &*root.module);
    let importer = (root.module.all(Kind::Import).next().is_some()
        && !work.iter().any(|(code, _)| is_root(code)))
    .then(|| ModuleCode::new(&root.module));
    work.extend(importer.iter().map(|code| (code, Vec::new())));
    let members = families.iter().flat_map(|family| &family.members);
    let migrated = members.map(|member| std::ptr::from_ref(member.definition)).collect();
    for (code, families) in work {
        let schemes = schemes(code, &families);
        let mut edited = match is_root(code) {
            true => imports::follow(root, code, &migrated, &at_hand)?,
            false => Vec::new(),
        };
        edited.extend(edits::of(code, &schemes));
        let files = files::rewritten(code.module, &edited).ok_or("two edits would overlap")?;
        let leftovers = UnreadLocals::new(&edited, &files);
        draft.migrated.extend(edited.iter().filter(|edited| edited.for_each.is_some()).filter_map(
            |edited| {
                let fitness = schemes.get(edited.definition.address.as_str())?.key.fitness;
                Some(Migrated {
                    block: BlockSite::of(code, edited.definition),
                    positional: edited
                        .positional
                        .iter()
                        .map(|&argument| argument.to_owned())
                        .collect(),
                    is_proved: fitness.is_seen,
                    may_get_late_keys: fitness.may_be_late,
                    leftovers: leftovers.of(code, edited.definition),
                })
            },
        ));
        draft.files.extend(files);
    }

    let new = applied(configuration, &draft.files)
        .map_err(|failure| format!("the new code would not load: {}", failure.cause))?;
    compare_all(&new, modules, families, witnesses, &at_hand, request)?;
    Ok(Draft { result: Some(new), ..draft })
}

/// With the values at hand, and with made-up ones.
fn compare_all<'a>(
    new: &Configuration,
    modules: &[ModuleCode<'a>],
    families: &[&Keyable<'a>],
    witnesses: &mut Witnesses<'a>,
    at_hand: &Rekeying,
    request: &MigrationRequest,
) -> Result<(), String> {
    let compare = |witness: &Witness<'a>, rekeying: &Rekeying, excuses_errors: bool| {
        let old = &witness.expansion;
        let inputs = Inputs { former: rekeying.former(old), ..witness.inputs.clone() };
        let expansion = eval::expand(new, &inputs).map_err(|failure| failure.cause)?;
        rekeying.difference(old, &expansion, excuses_errors).map_or(Ok(()), Err)
    };
    // A module's defaults need not be values that anyone could plan with.
    compare(&witnesses.at_hand, at_hand, request.leaves_moves)?;
    // Made-up values that the old code cannot digest prove nothing.
    for sample in witnesses.samples.iter_mut().filter(|sample| sample.expansion.errors.is_empty()) {
        let Some(rekeying) = rekeying(modules, families, sample) else { continue };
        compare(sample, &rekeying, true)
            .map_err(|difference| format!("for some callers, {difference}"))?;
    }
    Ok(())
}

fn schemes<'a>(code: &ModuleCode<'a>, families: &[&Keyable<'a>]) -> Schemes<'a> {
    let mut taken = HashSet::default();
    let members = families
        .iter()
        .flat_map(|family| family.members.iter().map(|member| (member, &family.key)));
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
    families: &[&Keyable<'a>],
    witness: &mut Witness<'a>,
) -> Option<Rekeying> {
    let mut rekeying = Rekeying::default();
    for Keyable { module, members, key } in families {
        for Keyed { block, values } in members
            .iter()
            .flat_map(|member| witness.keys(&modules[*module], member, &key.snippet.expr))
        {
            let mut seen = HashSet::default();
            for (old, value) in values {
                let is_known = is_certain(&block.with_key(old.clone()));
                match value.as_ref().map(|value| (witness::text(value), value.as_symbol())) {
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
