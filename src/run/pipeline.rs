//! The last steps of `check` and `diff`: what one unit loses may turn up in another.

use crate::judge::changes::between_states::{self, Crossing, Leftovers};
use crate::judge::explained::Explained;
use crate::policy::Unit;

/// A unit, and what another may explain.
pub struct Linked {
    pub name: String,
    pub unit: Unit,
    pub leftovers: Leftovers,
}

/// A finding about a move between states takes the place of those that only know of the loss.
pub fn link(all: Vec<Linked>) -> Vec<Unit> {
    let (mut units, sides): (Vec<Unit>, Vec<_>) =
        all.into_iter().map(|each| (each.unit, (each.name, each.leftovers))).unzip();
    for Crossing { finding, plan, explained } in between_states::find(&sides) {
        let Unit { policy, judgement, .. } = &mut units[plan];
        let Some(finding) = policy.options.severities.apply(finding) else { continue };
        if finding.is_error() {
            explained.displace(&mut judgement.findings, &Explained::default());
        }
        judgement.findings.insert(0, finding);
    }
    units
}
