//! The line of progress, on a terminal that `script` of util-linux provides.

use crate::support::{Workspace, read, repository};

/// Checks two saved plans with a CLI that runs `delay` before it shows one.
fn check_slowly(delay: &str, command: &str) -> String {
    let workspace = Workspace::empty();
    workspace.write("plan", read(repository("tests/fixtures/plans/foreach_emptied.json")));
    workspace.write("a.tfplan", b"PK\x03\x04").write("b.tfplan", b"PK\x03\x04");
    workspace.write("slow", format!("#!/bin/sh\n{delay}\ncat plan\n"));
    let check = "terraform-provider-guard check a.tfplan b.tfplan --cli ./slow";
    let command = command.replace("CHECK", check);
    workspace.shell(&format!("chmod +x slow; export TERM=xterm NO_COLOR=1; {command}")).exits(1);
    read(workspace.path("screen"))
}

#[test]
fn a_terminal_shows_progress_and_wipes_it_before_the_report() {
    let until_shown = "for _ in $(seq 300); do grep -q Reading screen && break; sleep 0.1; done";
    let screen = check_slowly(until_shown, "script -qefc 'CHECK' screen");
    assert!(screen.contains("Reading plans: 0 of 2"), "{screen}");
    let (progress, report) = screen.rsplit_once("\x1b[2K").unwrap();
    assert!(report.contains("mass_destroy") && !report.contains("Reading plans"), "{screen}");
    assert!(!progress.contains("mass_destroy"), "{screen}");
}

#[test]
fn a_log_gets_no_progress() {
    let log = check_slowly("sleep 1", "CHECK > screen 2>&1");
    assert!(log.contains("mass_destroy") && !log.contains("Reading plans"), "{log}");
}
