//! When a guard may be removed together with what it protects.

use super::settings::Mode;
use crate::judge::finding::Finding;

pub fn is_allowed() -> bool {
    is_requested() || is_a_test_run()
}

/// The one approval that the environment can give: a removal is not planned again during apply.
fn is_requested() -> bool {
    std::env::var_os("GUARD_ALLOW_TEARDOWN").is_some_and(|value| value == "1")
}

/// `terraform test` destroys only what it made itself. The protocol does not say which command
/// runs, but Linux shows the CLI's arguments.
#[cfg(target_os = "linux")]
fn is_a_test_run() -> bool {
    let arguments = std::fs::read(format!("/proc/{}/cmdline", std::os::unix::process::parent_id()))
        .unwrap_or_default();
    let mut arguments = arguments.split(|&byte| byte == 0).skip(1);
    arguments.find(|argument| !argument.starts_with(b"-")) == Some(b"test")
}

#[cfg(not(target_os = "linux"))]
fn is_a_test_run() -> bool {
    false
}

/// For a reader who has set the variable, and is refused all the same.
pub fn with_hint(finding: Finding, mode: Mode) -> Finding {
    let stops_the_plan = mode == Mode::Enforce && finding.is_error() && is_requested();
    if !stops_the_plan {
        return finding;
    }
    finding.fact(
        "GUARD_ALLOW_TEARDOWN only lets a guard be removed, and destroy first runs a normal \
         plan like this one. To get past it, run destroy with -refresh=false, or set \
         mode = \"warn\" in provider \"guard\".",
    )
}
