//! Whatever disturbs `--write --verify`, the code that is left destroys nothing.

use crate::support::{Ran, Workspace, read};

const MAIN: &str = r#"variable "names" { default = ["zoe", "al"] }
resource "terraform_data" "user" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
"#;
const OUTPUTS: &str = "output \"first\" { value = try(terraform_data.user[0].id, null) }\n";

fn applied() -> Workspace {
    let workspace = Workspace::empty();
    workspace.write("outputs.tf", OUTPUTS);
    workspace.start(MAIN)
}

/// Starts from the old code. The shell commands run just before the plan of the rewritten code.
fn verify_with(workspace: &Workspace, disturbance: &str) -> Ran {
    std::fs::remove_file(workspace.path("moved.tf")).ok();
    workspace.write("main.tf", MAIN).write("main.old", MAIN).write("outputs.tf", OUTPUTS);
    let script = format!(
        "#!/bin/sh\nguard=$(cut -d\" \" -f4 /proc/$PPID/stat)\nif [ $1 = plan ] && [ -f moved.tf ]; then {disturbance}; fi\nexec '{}' \"$@\"\n",
        workspace.cli()
    );
    workspace.write("script", script).shell("install -m 755 script cli").exits(0);
    workspace.guard(&["migrate", "--write", "--verify", "--cli", "./cli"])
}

#[track_caller]
fn assert_put_back(workspace: &Workspace, main: &str) {
    assert_eq!(read(workspace.path("main.tf")), main);
    assert_eq!(read(workspace.path("outputs.tf")), OUTPUTS);
    assert!(!workspace.path("moved.tf").exists());
}

#[test]
fn a_file_that_is_saved_meanwhile_keeps_its_edit() {
    let workspace = applied();
    for (file, end) in [("main.tf", "exit 1"), ("moved.tf", "kill -QUIT $guard; exec sleep 20")] {
        let ran = verify_with(&workspace, &format!("echo '# Mine' >> {file}; {end}"));
        ran.exits(1).says("the whole rewrite stays");
        assert!(read(workspace.path(file)).ends_with("# Mine\n"));
        workspace.plan().changes(&[]);
    }

    // An editor that has not read the file again saves the old code.
    let save = "echo '# Mine' | cat main.old - > main.tf";
    let after_the_plan = format!("'{}' \"$@\"; {save}; exit", workspace.cli());
    for disturbance in [save, &after_the_plan] {
        verify_with(&workspace, disturbance).exits(1).says("The rewrite is taken back");
        assert_put_back(&workspace, &format!("{MAIN}# Mine\n"));
    }
    workspace.plan().changes(&[]);
}

#[test]
fn a_signal_puts_the_files_back() {
    let workspace = applied();
    for signal in ["INT", "TERM", "HUP", "QUIT"] {
        let ran = verify_with(&workspace, &format!("kill -{signal} $guard; exec sleep 20"));
        ran.exits(1).says("was interrupted");
        assert_put_back(&workspace, MAIN);
    }
}

#[test]
fn a_run_that_is_killed_leaves_nothing_to_destroy() {
    let workspace = applied();
    let kill = "kill -KILL $guard; exit";
    assert_eq!(verify_with(&workspace, kill).code, None);
    workspace.plan().changes(&[]);

    // Killed one file sooner, it has written all but the block itself.
    workspace.write("main.tf", MAIN).plan().fails().says("Moved object still exists");

    // With values that the state was not applied with, it never gets as far as writing.
    workspace.write("terraform.tfvars", "names = [\"al\", \"zoe\"]");
    verify_with(&workspace, kill).exits(1).says("the code before the rewrite");
    assert_put_back(&workspace, MAIN);
}
