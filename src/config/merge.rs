//! Applies a block of an override file to the block that it names.

use compact_str::CompactString;
use foldhash::HashSet;

use super::{Definition, Kind};
use crate::syntax::{Block, Body, ExprKind};

pub fn merge(base: &mut Definition, mut overrides: Definition) {
    base.is_overridden = true;
    if matches!(base.kind, Kind::Resource | Kind::Data | Kind::Ephemeral)
        && let Some(lifecycle) = base.body.blocks.iter_mut().find(|block| is_lifecycle(block))
    {
        // Alone among nested blocks, it is merged argument by argument.
        for mut block in overrides.body.blocks.extract_if(.., |block| is_lifecycle(block)) {
            // Terraform takes an empty list here for one that is not set.
            block.body.attributes.retain(
                |attribute| !matches!(&attribute.value.kind, ExprKind::Tuple(all) if all.is_empty()),
            );
            replace(&mut lifecycle.body, block.body);
        }
    }
    replace(&mut base.body, overrides.body);
}

fn is_lifecycle(block: &Block) -> bool {
    block.keyword.text == "lifecycle"
}

/// An argument or a nested block replaces all those of its name. JSON writes both alike.
fn replace(base: &mut Body, overrides: Body) {
    let arguments = overrides.attributes.iter().map(|attribute| &attribute.name.text);
    let replaced: HashSet<_> =
        arguments.chain(overrides.blocks.iter().map(type_of)).cloned().collect();
    base.attributes.retain(|attribute| !replaced.contains(&attribute.name.text));
    base.blocks.retain(|block| !replaced.contains(type_of(block)));
    base.attributes.extend(overrides.attributes);
    base.blocks.extend(overrides.blocks);
}

fn type_of(block: &Block) -> &CompactString {
    match block.labels.first() {
        Some(label) if block.keyword.text == "dynamic" => &label.text,
        _ => &block.keyword.text,
    }
}
