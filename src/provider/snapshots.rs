//! The argument `snapshot`, which `guard_config` and `guard_watch` share.

use crate::change::snapshot::{APPROVALS, Snapshot, Unreadable};
use crate::plugin::{Diagnostic, Object, Value};
use crate::policy::Standing;
use crate::policy::approval::Approval;
use crate::run::policies::today;

/// Nothing for the empty snapshot of a pair that stands outside the root module.
pub fn read(guard: &Object, whose: &str) -> Result<Option<Snapshot>, Diagnostic> {
    let Some(entries) = guard.get("snapshot").entries().filter(|entries| !entries.is_empty())
    else {
        return Ok(None);
    };
    let entries =
        entries.iter().map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()));
    Snapshot::read(entries).map(Some).map_err(|cause| {
        let detail = match cause {
            Unreadable::Newer => "It comes from a newer release of guard. Nothing was changed. Upgrade the provider.",
            Unreadable::Damaged => {
                "It is not one that data \"guard_config\" wrote. Nothing was changed. Set snapshot to that data source's snapshot. If the state is damaged, `state rm` makes the guard start afresh."
            }
        };
        Diagnostic::error(format!("guard cannot read {whose} snapshot"), detail)
    })
}

/// Those that the data source read, and found to hold for this root today.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Passed {
    pub root: Option<String>,
    pub approvals: Vec<Approval>,
}

/// Nothing without `read_approvals`. None of them lapses between a plan and its apply.
pub fn standing(guard: &Object) -> Option<Standing> {
    let text = guard.get("snapshot").entries()?.get(APPROVALS)?.as_str()?;
    let Passed { root, approvals } = serde_json::from_str(text).ok()?;
    Some(Standing::new(&approvals, root, today()))
}

/// The stored snapshot, if only its approvals differ. Planning that keeps an entry that is added,
/// or that lapses, from making a plan of its own.
pub fn unchanged<'a>(prior: Option<&'a Object>, config: &Object) -> Option<&'a Value> {
    fn code(snapshot: &Value) -> Option<impl Iterator<Item = (&String, &Value)>> {
        Some(snapshot.entries()?.iter().filter(|(key, _)| *key != APPROVALS))
    }
    let stored = prior?.get("snapshot");
    code(stored)?.eq(code(config.get("snapshot"))?).then_some(stored)
}
