//! Which attribute of a resource will do for `names`.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::modules::{Evaluations, type_of};
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::{Expanded, Instance, Origin, Type, Value};
use crate::lang::load::{self, Definition, Module};
use crate::lang::syntax::{Expr, ExprKind};

const META_ARGUMENTS: [&str; 4] = ["count", "for_each", "provider", "depends_on"];

struct Candidate<'a> {
    role: Role,
    path: Path<'a>,
    code: &'a Expr,
}

#[derive(Clone, Copy)]
enum Path<'a> {
    Argument(&'a str),
    /// A map, and a key of it.
    Entry(&'a str, &'a str),
    /// An argument of Kubernetes' `metadata` block.
    Metadata(&'a str),
}

/// The best that the code sets, that differs between instances, and that for every caller is
/// known on a first apply and no secret. It is given as it is written after the block's address.
pub fn attribute(
    module: &Module,
    block: &Definition,
    evaluations: &Evaluations<'_>,
) -> Option<String> {
    let all = evaluations.evaluations(block);
    let is_repeated = block.get("for_each").is_some()
        || block.get("count").is_some_and(|count| may_exceed_one(count, module));
    let fits = |candidate: &Candidate<'_>| {
        let instances = all.iter().flat_map(|evaluated| &evaluated.instances);
        let names: Option<Vec<&Value>> = instances.map(|one| candidate.path.read(one)).collect();
        let Some(names) = names.filter(|names| !names.is_empty()) else { return false };
        let is_text = |name: &&Value| matches!(name.ty(), Type::String | Type::Number);
        let may_be_text = |name: &&Value| is_text(name) || name.ty() == Type::Dynamic;
        let tells_apart = || {
            varies(candidate.code) && all.iter().all(|evaluated| candidate.path.differs(evaluated))
        };
        names.iter().all(|name| !name.is_null() && may_be_text(name) && !evaluations.doubts(name))
            && (candidate.role >= Role::Scope || names.iter().any(is_text))
            && if is_repeated { tells_apart() } else { candidate.role >= Role::Label }
    };
    let fitting = candidates(module, block).into_iter().filter(fits);
    let ranked = fitting.map(|candidate| (Reverse(candidate.role), candidate.path.written()));
    ranked.min_by_key(|(role, written)| (*role, written.len())).map(|(_, written)| written)
}

impl Path<'_> {
    fn written(self) -> String {
        match self {
            Self::Argument(name) => name.to_owned(),
            Self::Entry(map, key) => format!("{map}.{key}"),
            Self::Metadata(key) => format!("metadata[0].{key}"),
        }
    }

    /// `None` unless it is known on a first apply, and public.
    fn read(self, instance: &Instance) -> Option<&Value> {
        let argument = |name: &str| instance.arguments.get(name);
        let value = match self {
            Self::Argument(name) => argument(name),
            // A provider may plan a whole map as unknown when one of its entries is.
            Self::Entry(map, key) => {
                let map = argument(map).filter(|map| is_known_and_public(map))?;
                map.fields().or_else(|| map.as_symbol()?.likely.as_deref())?.get(key)
            }
            Self::Metadata(key) => {
                let blocks = argument("metadata").filter(|blocks| !blocks.sensitive)?;
                blocks.elements().and_then(<[_]>::first).unwrap_or(blocks).fields()?.get(key)
            }
        };
        value.filter(|value| is_known_and_public(value))
    }

    fn differs(self, block: &Expanded<'_>) -> bool {
        let mut seen = HashSet::new();
        let mut names = block.instances.iter().filter_map(|one| self.read(one)?.as_str());
        names.all(|name| seen.insert(name))
    }
}

/// Any data source may give a secret, and the code does not show which.
fn is_known_and_public(value: &Value) -> bool {
    let is_input = |origin: &Origin| matches!(origin, Origin::Variable(_) | Origin::Workspace);
    !value.sensitive
        && value.as_symbol().is_none_or(|symbol| symbol.origins.iter().all(is_input))
        && value.children().all(is_known_and_public)
}

fn candidates<'a>(module: &Module, block: &'a Definition) -> Vec<Candidate<'a>> {
    let ty = type_of(block);
    let is_json = module.file(block.span).is_some_and(|file| file.is_json());
    let has_metadata_block = ty.starts_with("kubernetes_");
    let mut candidates = Vec::new();
    let mut offer = |keys: &[&str], path, code| {
        let role = naming::role(ty, keys);
        // Any other argument of a real object may be a secret, which a guard would print.
        let least = match path {
            Path::Argument(_) if ty == "terraform_data" => Role::Other,
            Path::Entry(..) => Role::Label,
            _ => Role::Scope,
        };
        let fits = role >= least && (role < Role::Scope || naming::is_public(ty, keys));
        candidates.extend(fits.then_some(Candidate { role, path, code }));
    };
    for argument in &block.body.attributes {
        let (name, code) = (&*argument.name.text, argument.value.bare());
        if META_ARGUMENTS.contains(&name) {
            continue;
        }
        offer(&[name], Path::Argument(name), code);
        for (key, code) in entries(code) {
            // In JSON, a nested block looks like a map.
            match (name == "metadata" && is_json, has_metadata_block) {
                (true, true) => offer(&[name, key], Path::Metadata(key), code),
                (false, _) if !may_drift(block, name) => {
                    offer(&[name, key], Path::Entry(name, key), code);
                }
                _ => {}
            }
        }
    }
    let metadata = block.body.blocks_named("metadata").filter(|_| has_metadata_block);
    for argument in metadata.flat_map(|metadata| &metadata.body.attributes) {
        let key = &*argument.name.text;
        offer(&["metadata", key], Path::Metadata(key), &argument.value);
    }
    candidates
}

/// Those that a map has whatever the variables are.
fn entries(map: &Expr) -> impl Iterator<Item = (&str, &Expr)> {
    let parts = match &map.kind {
        ExprKind::Call(call) if call.name.text == "merge" => &call.arguments[..],
        _ => std::slice::from_ref(map),
    };
    let spelled = parts.iter().filter_map(|part| match &part.bare().kind {
        ExprKind::Object(entries) => Some(entries),
        _ => None,
    });
    spelled.flatten().filter_map(|(key, value)| Some((key.as_str()?, value)))
}

/// Under `ignore_changes`, a map may lack a key that the code gives it.
fn may_drift(block: &Definition, map: &str) -> bool {
    let mut found = false;
    let lifecycles = block.body.blocks_named("lifecycle");
    for ignored in lifecycles.filter_map(|rules| rules.body.get("ignore_changes")) {
        ignored.walk(&mut |inner| {
            if let ExprKind::Variable(name) | ExprKind::String(name) = &inner.kind {
                found |= *name == map || *name == "all";
            }
        });
    }
    found
}

fn varies(code: &Expr) -> bool {
    load::references_in(code).iter().any(|reference| {
        reference.address.starts_with("each.") || reference.address == "count.index"
    })
}

fn may_exceed_one(count: &Expr, module: &Module) -> bool {
    const MOST_STEPS: usize = 100;
    let mut waiting = vec![count];
    for _ in 0..MOST_STEPS {
        let Some(count) = waiting.pop().map(Expr::bare) else { return false };
        let local = || {
            let reference = load::references_in(count)
                .into_iter()
                .next()
                .filter(|found| found.rest.is_empty())?;
            module
                .definition(&reference.address)
                .filter(|_| reference.address.starts_with("local."))?
                .get("value")
        };
        match &count.kind {
            ExprKind::Number(number) if *number == "0" || *number == "1" => {}
            ExprKind::Conditional(parts) => waiting.extend(&parts[1..]),
            ExprKind::Access(_) if let Some(value) = local() => waiting.push(value),
            _ => return true,
        }
    }
    true
}
