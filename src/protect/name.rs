//! Which attribute of a resource will do for `names`.

use std::collections::HashSet;

use crate::config::{self, Kind};
use crate::eval::functions::is_unstable;
use crate::identity::naming::{self, Role};
use crate::lint::trace::{Flow, Traced};
use crate::syntax::{Body, Expr, ExprKind};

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
pub fn attribute<'a>(trace: &Flow<'a>, block: &Traced<'a>, ty: &str) -> Option<String> {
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

fn candidates<'a>(block: &Traced<'a>, ty: &str) -> Vec<Candidate<'a>> {
    let mut candidates = Vec::new();
    let body = &block.definition.body;
    for argument in
        body.attributes.iter().filter(|argument| !META_ARGUMENTS.contains(&&*argument.name.text))
    {
        let (name, whole) = (&*argument.name.text, argument.value.bare());
        let role = naming::role(ty, &[name]);
        // Any other argument of a real object may be a secret, which a guard would print.
        if role >= Role::Scope || (ty == "terraform_data" && role == Role::Other) {
            candidates.push(Candidate { role, access: name.to_owned(), value: whole, whole });
        }
        let maps = match &whole.kind {
            ExprKind::Call(call) if call.name.text == "merge" => &call.arguments[..],
            _ => std::slice::from_ref(whole),
        };
        let entries = maps.iter().filter_map(|it| {
            if let ExprKind::Object(entries) = &it.bare().kind { Some(entries) } else { None }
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
    for argument in body.blocks_named("metadata").flat_map(|metadata| &metadata.body.attributes) {
        let (key, value) = (&*argument.name.text, &argument.value);
        let (role, access) = (naming::role(ty, &["metadata", key]), format!("metadata[0].{key}"));
        candidates.extend((role >= Role::Scope).then_some(Candidate {
            role,
            access,
            value,
            whole: value,
        }));
    }
    candidates
}

fn varies(value: &Expr) -> bool {
    config::references_in(value).iter().any(|reference| {
        reference.address.starts_with("each.") || reference.address == "count.index"
    })
}

/// Whether it is made from variables, constants and data sources that are made from those.
fn is_known_and_public<'a>(trace: &Flow<'a>, block: &Traced<'a>, value: &'a Expr) -> bool {
    let (mut pending, mut seen, mut known) = (vec![value], HashSet::new(), true);
    while let Some(expression) = pending.pop().filter(|_| known) {
        expression.walk(&mut |inner| {
            if let ExprKind::Call(call) = &inner.kind {
                known &= !is_unstable(&call.name.text) && call.name.text != "sensitive";
            }
        });
        for config::Reference { address, .. } in config::references_in(expression) {
            let (definition, is_element) =
                (trace.module.definition(&address), address == "each.value");
            if !seen.insert(address) {
                continue;
            }
            match definition {
                Some(variable) if variable.kind == Kind::Variable => {
                    known &= variable
                        .get("sensitive")
                        .is_none_or(|flag| matches!(flag.kind, ExprKind::Bool(false)));
                }
                Some(source) if matches!(source.kind, Kind::Local | Kind::Data) => {
                    push_values(&source.body, &mut pending);
                }
                Some(_) => known = false,
                None => pending.extend(block.definition.get("for_each").filter(|_| is_element)),
            }
        }
        known &= seen.len() <= MAX_REFERENCES;
    }
    known
}

fn push_values<'a>(body: &'a Body, values: &mut Vec<&'a Expr>) {
    values.extend(body.attributes.iter().map(|attribute| &attribute.value));
    body.blocks.iter().for_each(|block| push_values(&block.body, values));
}
