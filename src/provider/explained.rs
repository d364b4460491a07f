//! `guard_config` and each `guard_instances` see the same mistake. Only the first, which sees the
//! whole of it, explains it at length.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::base::address::Address;
use crate::host::disk::Disk;
use crate::judge::explained::Explained;
use crate::judge::finding::{Finding, Part};
use crate::lang::load::{Dialect, Kind, Module};

/// One provider process serves one plan.
#[derive(Default)]
pub struct Told {
    /// The blocks in `guard_config`'s errors, once it has judged.
    blocks: Mutex<Option<Explained>>,
    is_declared: OnceLock<bool>,
}

impl Told {
    pub fn record(&self, findings: &[Finding]) {
        let blocks = Explained::blocks_of(findings.iter().filter(|finding| finding.is_error()));
        *self.blocks.lock().unwrap_or_else(PoisonError::into_inner) = Some(blocks);
    }

    /// Cuts a finding of the `guard_instances` of `block` short, if `guard_config` speaks of it too.
    pub fn shorten(&self, mut finding: Finding, block: &Address) -> Finding {
        // Terraform plans the two in either order.
        let is_explained = finding.rule.is_a_displacement()
            && match &*self.blocks.lock().unwrap_or_else(PoisonError::into_inner) {
                Some(blocks) => blocks.has_a_block_named(block.last_block()),
                None => *self.is_declared.get_or_init(root_declares_guard_config),
            };
        if is_explained {
            finding.remedies.clear();
            finding.facts = vec![Part::Text(
                "See guard_config's finding for the fix. If it has none, run `terraform-provider-guard check` on the saved plan.".to_owned(),
            )];
        }
        finding
    }
}

/// The working directory is the root module.
fn root_declares_guard_config() -> bool {
    let (root, files) = (Path::new("."), Disk::around(Path::new(".")));
    let module = crate::lang::eval::with_deep_stack(|| {
        Module::load(&files, root, Dialect::of(&files, root))
    });
    module.is_ok_and(|(module, _)| {
        module.all(Kind::Resource).any(|resource| resource.address.starts_with("guard_config."))
    })
}
