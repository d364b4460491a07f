//! `guard_config` and each `guard_instances` see the same mistake. Only the first, which sees the
//! whole of it, explains it at length.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::base::address::Address;
use crate::host::disk::Disk;
use crate::judge::finding::{Finding, Part};
use crate::judge::rule::Rule;
use crate::lang::load::{Dialect, Kind, Module};

/// One provider process serves one plan.
#[derive(Default)]
pub struct Explained {
    /// The blocks in `guard_config`'s errors, as their own modules write them, once it has judged.
    blocks: Mutex<Option<HashSet<String>>>,
    is_declared: OnceLock<bool>,
}

impl Explained {
    pub fn record(&self, findings: &[Finding]) {
        let addresses = findings.iter().filter(|finding| finding.is_error()).flat_map(|finding| {
            let pairs = finding.mapping.iter().flat_map(|mapping| &mapping.matches);
            pairs.map(|pair| pair.from.clone()).chain(finding.address.parse::<Address>())
        });
        let blocks = addresses.flat_map(|address| {
            address.steps().iter().map(|step| step.block.to_string()).collect::<Vec<_>>()
        });
        *self.blocks.lock().unwrap_or_else(PoisonError::into_inner) = Some(blocks.collect());
    }

    /// Cuts a finding of the `guard_instances` of `block` short, if `guard_config` speaks of it too.
    pub fn shorten(&self, mut finding: Finding, block: &Address) -> Finding {
        let is_a_displacement =
            matches!(finding.rule, Rule::IndexShift | Rule::UnmovedRename | Rule::WrongMove);
        // Terraform plans the two in either order.
        let is_explained = is_a_displacement
            && match &*self.blocks.lock().unwrap_or_else(PoisonError::into_inner) {
                Some(blocks) => blocks.contains(block.last_block()),
                None => *self.is_declared.get_or_init(root_declares_guard_config),
            };
        if is_explained {
            finding.body = vec![Part::Text(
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
