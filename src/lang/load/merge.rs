//! Applies a block of an override file to the block that it names.

use foldhash::HashSet;

use super::{Definition, ESCAPE, Kind};
use crate::lang::syntax::{Attribute, Block, Body, ExprKind};

pub fn merge(base: &mut Definition, mut overrides: Definition) {
    if base.kind == Kind::Variable {
        base.declarations.extend((!base.is_overridden).then(|| base.body.clone()));
        base.declarations.push(overrides.body.clone());
    }
    base.is_overridden = true;
    if matches!(base.kind, Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Module) {
        for block in overrides.body.blocks.iter_mut().filter(|block| block.ty() == "lifecycle") {
            block.body.attributes.retain(overrides_lifecycle);
        }
        for keyword in ["lifecycle", ESCAPE] {
            merge_nested(keyword, &mut base.body, &mut overrides.body);
        }
    }
    replace(&mut base.body, overrides.body);
}

/// Terraform takes an empty list here for one that is not set, and OpenTofu passes over `enabled`.
fn overrides_lifecycle(Attribute { name, value }: &Attribute) -> bool {
    name.text != "enabled" && !matches!(&value.kind, ExprKind::Tuple(all) if all.is_empty())
}

/// For the nested blocks that are merged argument by argument.
fn merge_nested(keyword: &str, base: &mut Body, overrides: &mut Body) {
    let is_meant = |block: &Block| block.keyword.text == keyword;
    if let Some(nested) = base.blocks.iter_mut().find(|block| is_meant(block)) {
        for block in overrides.blocks.extract_if(.., |block| is_meant(block)) {
            replace(&mut nested.body, block.body);
        }
    }
}

/// An argument or a nested block replaces all those of its name. JSON writes both alike.
fn replace(base: &mut Body, overrides: Body) {
    let arguments = overrides.attributes.iter().map(|attribute| &attribute.name.text);
    let replaced: HashSet<_> =
        arguments.chain(overrides.blocks.iter().map(Block::ty)).cloned().collect();
    base.attributes.retain(|attribute| !replaced.contains(&attribute.name.text));
    base.blocks.retain(|block| !replaced.contains(block.ty()));
    base.attributes.extend(overrides.attributes);
    base.blocks.extend(overrides.blocks);
}
