//! The plugin server as a real CLI meets it.

use super::fleet::FLEET;
use crate::support::{Ran, Workspace};

#[test]
fn logs_show_under_tf_log_and_the_process_exits_when_asked() {
    let workspace = FLEET.applied();
    let log = Ran::from(workspace.command(&["plan"]).env("TF_LOG", "debug")).exits(0).stderr;
    let served = |line: &str| {
        line.contains("[DEBUG] provider.terraform-provider-guard")
            && line.contains("call=PlanResourceChange")
    };
    assert!(log.lines().any(served), "{log}");
    assert!(!log.contains("failed to exit gracefully"), "{log}");
}

#[test]
fn a_socket_path_that_cannot_work_falls_back_to_tcp() {
    let workspace = FLEET.applied();
    for name in ["a|b".to_owned(), "x".repeat(120)] {
        let folder = workspace.home().join(name);
        std::fs::create_dir(&folder).unwrap();
        let mut plan = workspace.command(&["plan"]);
        Ran::from(plan.env("TMPDIR", folder).env("TF_LOG", "debug"))
            .exits(0)
            .says("tcp|127.0.0.1:");
    }
}

#[test]
fn a_request_may_be_far_over_the_grpc_default_of_4_mib() {
    let workspace = Workspace::new();
    workspace.write("big.txt", "x".repeat(9 << 20));
    let main =
        "resource \"guard_instances\" \"g\" {\naddress = \"t.n\"\nids = file(\"big.txt\")\n}";
    workspace.write("main.tf", main).init().plan().is_silent();
}
