//! When a guard may be removed together with what it protects.

use super::settings::Mode;
use crate::policy::Reported;
use crate::run::look_ahead::is_a_test_run;

pub fn is_allowed() -> bool {
    is_requested() || is_a_test_run()
}

/// The one approval that the environment can give: a removal is not planned again during apply.
pub fn is_requested() -> bool {
    std::env::var_os("GUARD_ALLOW_TEARDOWN").is_some_and(|value| value == "1")
}

/// For a reader who has set the variable, and is refused all the same.
pub fn with_hint(finding: Reported, mode: Mode) -> Reported {
    let stops_the_plan = mode == Mode::Enforce && finding.is_error() && is_requested();
    if !stops_the_plan {
        return finding;
    }
    finding
        .finding
        .explained(
            "GUARD_ALLOW_TEARDOWN only lets a guard be removed, and destroy first runs a normal \
         plan like this one. To get past it, run destroy with -refresh=false, or set \
         mode = \"warn\" in provider \"guard\".",
        )
        .into()
}
