//! The block `_`, in which a resource or a module call sets arguments whatever their names.

use super::Kind;
use crate::lang::syntax::{Block, Body};

pub const ESCAPE: &str = "_";

impl Kind {
    /// The names that mean something to Terraform itself, and not to the provider or the module.
    pub fn meta_arguments(self) -> &'static [&'static str] {
        match self {
            Self::Module => {
                &["count", "for_each", "source", "version", "providers", "depends_on", "lifecycle"]
            }
            _ => &[
                "count",
                "for_each",
                "provider",
                "depends_on",
                "lifecycle",
                "provisioner",
                "connection",
            ],
        }
    }
}

/// Moves what `_` holds into the body around it, apart from what would be a meta-argument there.
pub fn unwrap(kind: Kind, body: &mut Body) {
    if !matches!(kind, Kind::Resource | Kind::Data | Kind::Ephemeral | Kind::Module) {
        return;
    }
    let is_plain = |name: &str| !kind.meta_arguments().contains(&name);
    let is_escape = |block: &mut Block| block.keyword.text == ESCAPE;
    let escapes: Vec<Block> = body.blocks.extract_if(.., is_escape).collect();
    for mut escape in escapes {
        let Body { attributes, blocks } = &mut escape.body;
        body.attributes.extend(attributes.extract_if(.., |argument| is_plain(&argument.name.text)));
        body.blocks.extend(blocks.extract_if(.., |block| is_plain(block.ty())));
        if !(attributes.is_empty() && blocks.is_empty()) {
            body.blocks.push(escape);
        }
    }
}
