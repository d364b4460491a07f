//! The references that `guard_config` needs in `values`, and may store.

use std::collections::BTreeSet;

use super::replacing;
use super::request::Scope;
use crate::base::failure::Failure;
use crate::change::snapshot::{self, basis, deferral};
use crate::knowledge::public_data::PUBLIC_DATA;
use crate::lang::eval::{self, Binding, Evaluator, Expansion, Inputs, Origin};
use crate::lang::load::{Configuration, Definition, Kind};
use crate::lang::syntax;

const WORKSPACE: &str = "terraform.workspace";

/// With the configuration as the provider sees it once it has them. One value can bring another
/// into play, as when it chooses a branch, so this goes on until no more come.
pub fn needed<'a>(
    configuration: &'a Configuration,
    at_hand: &Inputs,
    scope: &Scope,
) -> Result<(BTreeSet<String>, Expansion<'a>), Failure> {
    let mut inputs = snapshot::blank_inputs(configuration);
    let mut references = BTreeSet::new();
    loop {
        let expansion = eval::expand(configuration, &inputs)?;
        let bases = basis::of(configuration, &expansion).into_values();
        let origins: BTreeSet<Origin> = bases
            .flat_map(|basis| basis.keys.into_iter().chain(basis.names))
            .chain(replacing::variables(&expansion, scope))
            .collect();
        let before = references.len();
        for origin in origins {
            let Some(reference) = reference_to(configuration, &origin) else { continue };
            if origin.variable().is_some_and(|name| reference != format!("var.{name}")) {
                let code = syntax::parse_expression(&reference).ok();
                let mut evaluator = Evaluator::new(configuration, at_hand);
                let part = code.and_then(|code| {
                    evaluator.evaluate(&code, Evaluator::ROOT, &Binding::None).ok()
                });
                inputs.given.extend(part.map(|part| (reference.clone(), part)));
            } else if let Origin::Variable(name) = origin {
                inputs.variables.remove(&name);
                let value = at_hand.variables.get(&name).cloned();
                inputs.variables.extend(value.map(|value| (name, value)));
            } else if let Some(value) = at_hand.given.get(&reference) {
                inputs.given.insert(reference.clone(), value.clone());
            }
            references.insert(reference);
        }
        if references.len() == before {
            let is_outermost = |reference: &&String| {
                !outer(reference).skip(1).any(|outer| references.contains(outer))
            };
            return Ok((references.iter().filter(is_outermost).cloned().collect(), expansion));
        }
    }
}

/// `None` for what must stay out of `values`.
fn reference_to(configuration: &Configuration, origin: &Origin) -> Option<String> {
    let module = &configuration.root.module;
    match origin {
        Origin::Workspace => Some(WORKSPACE.to_owned()),
        Origin::Variable(path) => {
            let variable = module.definition(&format!("var.{}", origin.variable()?))?;
            (!is_secret(variable)).then(|| format!("var.{path}"))
        }
        Origin::Data(reference) => {
            let steps: Vec<&str> = reference.split('.').collect();
            let ["data", ty, name, attribute] = steps[..] else { return None };
            let source = module.definition(&format!("data.{ty}.{name}"))?;
            let fits = (PUBLIC_DATA.iter())
                .any(|(listed, public)| *listed == ty && public.contains(&attribute))
                && is_single(source)
                && !module.all(Kind::Check).any(|check| check.span.contains(source.span))
                && deferral::resource_behind(configuration, &source.address).is_none();
            fits.then(|| reference.clone())
        }
        _ => None,
    }
}

/// Whether the provider learns this unknown from these entries of `values`.
pub fn gives(references: &BTreeSet<String>, origin: &Origin) -> bool {
    match origin {
        Origin::Workspace => references.contains(WORKSPACE),
        Origin::Variable(path) => has(references, &format!("var.{path}")),
        Origin::Data(reference) => references.contains(reference),
        _ => false,
    }
}

pub fn is_secret(variable: &Definition) -> bool {
    ["sensitive", "ephemeral"].iter().any(|flag| may_be_on(variable, flag))
}

fn may_be_on(variable: &Definition, flag: &str) -> bool {
    variable.get(flag).is_some_and(|code| {
        !eval::constant(code)
            .is_ok_and(|value| value.as_bool() == Some(false) || value.as_str() == Some("false"))
    })
}

fn is_single(source: &Definition) -> bool {
    ["count", "for_each"].iter().all(|name| source.get(name).is_none())
        && source.body.blocks_named("lifecycle").all(|rules| rules.body.get("enabled").is_none())
}

/// Whether the reference, or what it is a part of, is among them.
pub fn has(references: &BTreeSet<String>, reference: &str) -> bool {
    outer(reference).any(|outer| references.contains(outer))
}

/// `var.db.names`, and then `var.db`.
fn outer(reference: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(reference), |inner| Some(inner.rsplit_once('.')?.0))
}
