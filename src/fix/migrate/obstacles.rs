//! Code that cannot follow a block to its new keys.

use std::path::Path;

use super::MigrationRequest;
use super::code::{ModuleCode, call, each_expression};
use super::group::Member;
use super::text::index_of;
use crate::base::words::shown;
use crate::lang::load::{self, Definition, Files, Kind, Node, SourceFile};
use crate::lang::syntax::{Block, Expr, ExprKind};

/// The files of the folder that only the other CLI reads.
pub fn unread_files(code: &ModuleCode<'_>, files: &dyn Files) -> Vec<SourceFile> {
    let is_read = |path: &Path| {
        code.module.files.iter().any(|file| Path::new(&file.name).file_name() == path.file_name())
    };
    let entries = files.list(&code.module.folder).unwrap_or_default().into_iter();
    let unread = entries.filter(|entry| {
        !entry.is_folder && load::is_terraform_file(&entry.path) && !is_read(&entry.path)
    });
    unread
        .filter_map(|entry| Some(SourceFile::decode(&entry.path, &files.read(&entry.path).ok()?)))
        .collect()
}

/// Why the group must stay as it is, with what would help.
pub fn find<'a>(
    code: &ModuleCode<'a>,
    node: &Node,
    group: &[Member<'a>],
    unread: &[SourceFile],
    request: &MigrationRequest,
) -> Option<String> {
    group.iter().find_map(|member| {
        let touched = || [member.definition].into_iter().chain(code.users(member.address()).iter().copied());
        let twin = unread.iter().find(|file| mentions(&file.text, member.address()) || file.text.contains(&format!("\"{}\"", member.definition.name())));
        (touched().find_map(|definition| unsafe_file(code, definition, request)))
            .or_else(|| overridden_use(code, member.address()))
            .or_else(|| twin.map(|file| format!("{} names it too, and only the other CLI reads that file. Keep one of the two", shown(Path::new(&file.name)))))
            .or_else(|| touched().find_map(|user| fixed_trigger(code, user, member, group)))
            .or_else(|| foreign_trigger(code, member, group))
            .or_else(|| position_at_destroy(member))
            .or_else(|| list_of_nothing(code, node, member))
    })
}

/// Terraform gives the instances of a module with no outputs as a list, and a `for` gives a tuple.
/// The evaluator does not tell those apart, but a plan would update whatever stores the value.
fn list_of_nothing(code: &ModuleCode<'_>, node: &Node, member: &Member<'_>) -> Option<String> {
    let callee = node.calls.get(member.address().strip_prefix("module.")?)?.node()?;
    if callee.module.definitions.iter().any(|definition| definition.kind == Kind::Output) {
        return None;
    }
    let is_whole = |expr: &Expr| {
        code.reference(expr)
            .is_some_and(|found| found.address == member.address() && found.rest.is_empty())
    };
    let user = code.users(member.address()).iter().find(|user| {
        let (mut uses, mut harmless) = (0, 0);
        each_expression(&user.body, &mut |expr| {
            expr.walk(&mut |inner| {
                uses += usize::from(is_whole(inner));
                let measured = call(inner, "length").and_then(<[Expr]>::first);
                harmless += usize::from(measured.is_some_and(is_whole));
            });
        });
        let awaited = user.get("depends_on").into_iter().flat_map(Expr::children);
        uses > harmless + awaited.filter(|entry| is_whole(entry)).count()
    })?;
    Some(format!(
        "{} reads all of {}, which has no outputs, and that value would change its type. Give the module an output, and apply that first",
        user.address,
        member.address()
    ))
}

fn unsafe_file(
    code: &ModuleCode<'_>,
    definition: &Definition,
    request: &MigrationRequest,
) -> Option<String> {
    let (file, address) = (code.module.file(definition.span)?, &definition.address);
    if file.is_json() {
        Some(format!(
            "{address} is in {}, and guard does not edit JSON. Write it in a .tf file",
            file.name
        ))
    } else if definition.is_overridden {
        Some(format!("an override file changes {address}. Merge the override into the block"))
    } else {
        let path = code.module.folder.join(Path::new(&file.name).file_name()?);
        request.edit_refusal.as_ref().and_then(|edit_refusal| edit_refusal(&path))
    }
}

/// An override hides what it replaces, which would be stale once the override goes.
fn overridden_use(code: &ModuleCode<'_>, address: &str) -> Option<String> {
    let mut overrides = code.module.files.iter().filter(|file| file.is_override()).peekable();
    overrides.peek()?;
    if let Some(file) = overrides.find(|file| mentions(&file.text, address)) {
        return Some(format!(
            "the override file {} names it. Merge that into the blocks",
            file.name
        ));
    }
    let hides_it = |user: &&Definition| {
        let text = code.source(user.span).get(user.span.range());
        user.is_overridden && text.is_some_and(|text| mentions(text, address))
    };
    let user = &code.module.definitions.iter().find(hides_it)?.address;
    Some(format!(
        "an override file changes {user}, which names it. Merge the override into the block"
    ))
}

/// Whether the address stands in the text, and is not only part of a longer name.
pub fn mentions(text: &str, address: &str) -> bool {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    text.match_indices(address).any(|(at, _)| {
        !text[..at].ends_with(is_in_a_name) && !text[at + address.len()..].starts_with(is_in_a_name)
    })
}

fn triggers(definition: &Definition) -> impl Iterator<Item = &Expr> {
    let rules = definition.body.blocks_named("lifecycle");
    rules.filter_map(|block| block.body.get("replace_triggered_by")).flat_map(Expr::children)
}

/// `each.key` would no longer be the position that the other block's instance has.
fn foreign_trigger<'a>(
    code: &ModuleCode<'a>,
    member: &Member<'a>,
    group: &[Member<'a>],
) -> Option<String> {
    let position = member.repetition.position();
    let by_position = triggers(member.definition).filter(|entry| {
        load::references_in(entry).iter().any(|reference| reference.address == position)
    });
    let mut targets = by_position.filter_map(|entry| Some(&code.reference(entry)?.address));
    let target = targets.find(|target| group.iter().all(|kin| kin.address() != **target))?;
    Some(format!(
        "replace_triggered_by in {} follows {target} by position, which counts something else. Give both the same count",
        member.address()
    ))
}

/// `replace_triggered_by` takes only `each.key` or a literal as an index.
fn fixed_trigger<'a>(
    code: &ModuleCode<'a>,
    user: &Definition,
    target: &Member<'a>,
    group: &[Member<'a>],
) -> Option<String> {
    let is_kin = group.iter().any(|member| member.address() == user.address);
    let mut references = triggers(user)
        .filter_map(|entry| code.reference(entry))
        .filter(|reference| reference.address == target.address());
    let lines_up = |index: &Expr| is_kin && code.spelling(index) == target.repetition.position();
    references.any(|reference| reference.rest.first().is_some_and(|step| !index_of(step).is_some_and(lines_up))).then(|| {
        format!("replace_triggered_by in {} names one instance by its position. Name the whole block there", user.address)
    })
}

/// A provisioner that runs on destroy sees `each.key`, but no `each.value` and no variable.
fn position_at_destroy(member: &Member<'_>) -> Option<String> {
    let body = &member.definition.body;
    let is_on_destroy = |block: &&Block| {
        block.body.get("when").is_some_and(|when| matches!(&when.kind, ExprKind::Variable(word) | ExprKind::String(word) if word == "destroy"))
    };
    let provisioners: Vec<&Block> =
        body.blocks_named("provisioner").filter(is_on_destroy).collect();
    let connections = body.blocks_named("connection").filter(|_| !provisioners.is_empty());
    let mut reads_position = false;
    for block in provisioners.iter().copied().chain(connections) {
        each_expression(&block.body, &mut |expr| {
            reads_position |= load::references_in(expr)
                .iter()
                .any(|reference| reference.address == member.repetition.position());
        });
    }
    reads_position.then(|| format!("a provisioner of {} reads its position on destroy, where only the key is known. Store the value in an argument, and read it from self", member.address()))
}
