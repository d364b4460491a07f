//! Which attribute of a resource will do for `names`.

use std::collections::HashSet;

use crate::identity::naming::{self, Role};
use crate::lint::source::{Expr, ExprKind, Kind, Root, StepKind};
use crate::lint::trace::{Block, Trace};

/// Past this many references, a value is taken to be unknown.
const MAX_REFERENCES: usize = 200;
const META_ARGUMENTS: [&str; 4] = ["count", "for_each", "provider", "depends_on"];

struct Candidate<'a> {
    role: Role,
    /// As it is written after the resource's address.
    access: String,
    value: &'a Expr,
    /// What must be known for `value` to be.
    whole: &'a Expr,
}

/// The best that the code sets, that is known at plan time, and that differs between instances.
pub fn attribute<'a>(trace: &Trace<'a>, block: &Block<'a>, ty: &str) -> Option<String> {
    let is_repeated =
        block.for_each.is_some() || block.count.as_ref().is_some_and(|it| !it.at_most_one);
    let fits = |it: &Candidate<'a>| {
        let names_it = it.role >= Role::Label
            || (is_repeated
                && it.role > Role::Setting
                && it.role != Role::Content
                && trace.is_scalar(block, it.value));
        names_it
            && (!is_repeated || varies(it.value))
            && is_known_and_public(trace, block, it.whole)
    };
    let best = candidates(block, ty)
        .into_iter()
        .filter(fits)
        .min_by_key(|it| (std::cmp::Reverse(it.role), it.access.len()));
    best.map(|it| it.access)
}

fn candidates<'a>(block: &Block<'a>, ty: &str) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    for argument in
        block.definition.attributes.iter().filter(|it| !META_ARGUMENTS.contains(&&*it.name))
    {
        let (name, whole) = (&*argument.name, &argument.value);
        let role = naming::role(ty, &[name]);
        // Any other argument of a real object may be a secret, which a guard would print.
        if role >= Role::Scope || (ty == "terraform_data" && role == Role::Other) {
            candidates.push(Candidate { role, access: name.to_owned(), value: whole, whole });
        }
        let maps = match &whole.kind {
            ExprKind::Call(function, maps) if **function == *"merge" => &maps[..],
            _ => std::slice::from_ref(whole),
        };
        let entries = maps.iter().filter_map(|it| {
            if let ExprKind::Object(entries) = &it.kind { Some(entries) } else { None }
        });
        for (key, value) in
            entries.flatten().filter_map(|(key, value)| Some((key.as_str()?, value)))
        {
            let (access, whole) = if name == "metadata" {
                (format!("metadata[0].{key}"), value)
            } else {
                (format!("{name}.{key}"), whole)
            };
            candidates.extend(
                Some(Candidate { role: naming::role(ty, &[name, key]), access, value, whole })
                    .filter(|it| it.role >= Role::Scope),
            );
        }
    }
    candidates
}

fn is_each(expression: &Expr) -> bool {
    matches!(&expression.kind, ExprKind::Reference(Root::Bound(name)) if **name == *"each")
}

fn varies(value: &Expr) -> bool {
    let mut varies = false;
    value.walk(&mut |it| {
        varies |= is_each(it) || matches!(it.kind, ExprKind::Reference(Root::CountIndex))
    });
    varies
}

/// Whether it is made from variables, constants and data sources that are made from those.
fn is_known_and_public<'a>(trace: &Trace<'a>, block: &Block<'a>, value: &'a Expr) -> bool {
    let (mut pending, mut seen, mut known) = (vec![value], HashSet::new(), true);
    while let Some(expression) = pending.pop().filter(|_| known) {
        expression.walk(&mut |it| match &it.kind {
            ExprKind::Call(function, _) => known &= !["timestamp", "plantimestamp", "uuid", "bcrypt", "sensitive"].contains(&&**function),
            ExprKind::Access(base, steps) if is_each(base) => {
                let is_key = matches!(steps.first().map(|it| &it.kind), Some(StepKind::Attribute(name)) if **name == *"key");
                pending.extend(block.definition.get("for_each").filter(|_| !is_key && seen.insert("each")));
            }
            ExprKind::Reference(Root::Address(address)) if seen.insert(address) => match trace.find(address).map(|it| it.definition) {
                Some(it) if it.kind == Kind::Variable => known &= it.get("sensitive").is_none_or(|it| matches!(it.kind, ExprKind::Bool(false))),
                Some(it) if matches!(it.kind, Kind::Local | Kind::Data) => pending.extend(it.attributes.iter().map(|it| &it.value)),
                Some(_) => known = false,
                None => {}
            },
            _ => {}
        });
        known &= seen.len() <= MAX_REFERENCES;
    }
    known
}
