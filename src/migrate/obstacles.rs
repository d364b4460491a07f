//! Code that cannot follow a block to its new keys.

use std::path::Path;

use super::code::{Code, each_expression};
use super::family::Member;
use super::text::index_of;
use crate::config::{self, Definition, Files, SourceFile};
use crate::report::words::shown;
use crate::syntax::{Block, Expr, ExprKind};

/// The files of the folder that only the other CLI reads.
pub fn unread_files(code: &Code<'_>, files: &dyn Files) -> Vec<SourceFile> {
    let is_read = |path: &Path| {
        code.module.files.iter().any(|file| Path::new(&file.name).file_name() == path.file_name())
    };
    let entries = files.list(&code.module.folder).unwrap_or_default().into_iter();
    let unread = entries.filter(|entry| {
        !entry.is_folder && config::is_terraform_file(&entry.path) && !is_read(&entry.path)
    });
    unread
        .filter_map(|entry| Some(SourceFile::decode(&entry.path, &files.read(&entry.path).ok()?)))
        .collect()
}

/// Why the family must stay as it is, with what would help.
pub fn find<'a>(code: &Code<'a>, family: &[Member<'a>], unread: &[SourceFile]) -> Option<String> {
    family.iter().find_map(|member| {
        let touched = || [member.definition].into_iter().chain(code.users(member.address()).iter().copied());
        let twin = unread.iter().find(|file| file.text.contains(member.address()) || file.text.contains(&format!("\"{}\"", member.definition.name())));
        (touched().find_map(|definition| unsafe_file(code, definition)))
            .or_else(|| twin.map(|file| format!("{} names it too, and only the other CLI reads that file. Keep one of the two", shown(Path::new(&file.name)))))
            .or_else(|| touched().find_map(|user| fixed_trigger(code, user, member, family)))
            .or_else(|| position_at_destroy(member))
    })
}

fn unsafe_file(code: &Code<'_>, definition: &Definition) -> Option<String> {
    let (file, address) = (code.module.file(definition.span)?, &definition.address);
    if file.is_json() {
        Some(format!(
            "{address} is in {}, and guard does not edit JSON. Write it in a .tf file",
            file.name
        ))
    } else if definition.is_overridden {
        Some(format!("an override file changes {address}. Merge the override into the block"))
    } else {
        None
    }
}

/// `replace_triggered_by` takes only `each.key` or a literal as an index.
fn fixed_trigger<'a>(
    code: &Code<'a>,
    user: &Definition,
    target: &Member<'a>,
    family: &[Member<'a>],
) -> Option<String> {
    let is_kin = family.iter().any(|member| member.address() == user.address);
    let entries = user
        .body
        .blocks_named("lifecycle")
        .filter_map(|block| block.body.get("replace_triggered_by"))
        .flat_map(Expr::children);
    let mut references = entries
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
            reads_position |= config::references_in(expr)
                .iter()
                .any(|reference| reference.address == member.repetition.position());
        });
    }
    reads_position.then(|| format!("a provisioner of {} reads its position on destroy, where only the key is known. Store the value in an argument, and read it from self", member.address()))
}
