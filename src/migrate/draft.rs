//! A set of families with their keys, written out and proved together.

use std::sync::Arc;

use foldhash::HashSet;

use super::code::Code;
use super::family::Member;
use super::files::{self, Overlay, Rewritten};
use super::keys::Key;
use super::proof::Rekeying;
use super::render::Schemes;
use super::scheme::Scheme;
use super::witness::{self, Keyed, Witness, Witnesses};
use super::{Block, Migrated, edits};
use crate::address::{self, Address, Move};
use crate::config::{Configuration, Definition, Kind, Overrides};
use crate::eval;

/// A family that has a key. `module` is a position in the list of modules.
pub struct Keyable<'a> {
    pub module: usize,
    pub members: Vec<Member<'a>>,
    pub key: Key,
}

#[derive(Default)]
pub struct Draft {
    pub files: Vec<Rewritten>,
    pub moves: Vec<Move>,
    pub migrated: Vec<Migrated>,
}

/// The error says what would differ.
pub fn proved<'a>(
    configuration: &'a Configuration,
    modules: &[Code<'a>],
    families: &[&Keyable<'a>],
    witnesses: &mut Witnesses<'a>,
) -> Result<Draft, String> {
    let mut draft = Draft::default();
    let mut by_module = std::collections::BTreeMap::<usize, Vec<&Keyable<'a>>>::new();
    families.iter().for_each(|family| by_module.entry(family.module).or_default().push(family));
    for (number, families) in by_module {
        let code = &modules[number];
        let schemes = schemes(code, &families);
        let edited = edits::of(code, &schemes);
        draft
            .files
            .extend(files::rewritten(code.module, &edited).ok_or("two edits would overlap")?);
        draft.migrated.extend(edited.iter().filter_map(|edited| {
            Some(Migrated {
                block: Block::of(code, edited.definition),
                for_each: edited.for_each.clone()?,
                positional: edited.positional.iter().map(|&argument| argument.to_owned()).collect(),
                is_proved: schemes.get(edited.definition.address.as_str())?.key.fitness.is_seen,
            })
        }));
    }

    let texts = draft.files.iter().map(|file| (file.path.clone(), file.new.clone())).collect();
    let overlay = Arc::new(Overlay { below: configuration.files.clone(), texts });
    let overrides =
        Overrides { dialect: Some(configuration.dialect), is_root: configuration.is_root };
    let new = Configuration::load(overlay, &configuration.root.module.folder, overrides)
        .map_err(|failure| format!("the new code would not load: {}", failure.cause))?;
    let compare = |witness: &mut Witness<'a>| {
        let Some(rekeying) = rekeying(modules, families, witness) else { return Ok(None) };
        let expansion = eval::expand(&new, &witness.inputs).map_err(|failure| failure.cause)?;
        rekeying.difference(&witness.expansion, &expansion).map_or(Ok(Some(rekeying)), Err)
    };
    draft.moves = compare(&mut witnesses.at_hand)?.ok_or("the keys are not unique")?.moves();
    // Made-up values that the old code cannot digest prove nothing.
    for sample in witnesses.samples.iter_mut().filter(|sample| sample.expansion.errors.is_empty()) {
        compare(sample).map_err(|difference| format!("for some callers, {difference}"))?;
    }
    Ok(draft)
}

fn schemes<'a>(code: &Code<'a>, families: &[&Keyable<'a>]) -> Schemes<'a> {
    let mut taken = HashSet::default();
    let members = families
        .iter()
        .flat_map(|family| family.members.iter().map(|member| (member, &family.key)));
    let scheme = |(member, key): (&Member<'a>, &Key)| {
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
    modules: &[Code<'a>],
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
                    Some((_, Some(_))) => rekeying.is_partial = true,
                    _ if !is_known => rekeying.is_partial = true,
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
