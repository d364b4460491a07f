//! From each release's guards to `guard_plan`.

use super::state::frozen;
use crate::support::{Workspace, read};

const STEP: &str = "terraform-provider-guard protect --write";

const OLD_GUARDS: &str = r#"data "guard_config" "this" {
  path = path.module
  root = path.root
}

resource "guard_config" "this" {
  snapshot = data.guard_config.this.snapshot
  SETTINGS
}
"#;

fn old_guards(settings: &str) -> String {
    OLD_GUARDS.replace("SETTINGS", settings)
}

fn has_old_guards(text: &str) -> bool {
    text.contains("guard_config") || text.contains("guard_watch")
}

#[test]
fn the_old_guards_give_way_to_guard_plan_and_nothing_is_destroyed() {
    for (fixture, [old, new], rule) in [
        ("config-v0", ["\"bob\", ", ""], "index_shift"),
        ("config-v0-format-1.1", ["\"computed\"", "\"gateway\""], "unmoved_rename"),
        // Only the `protect` that is carried over says that these hold data.
        ("watch-v0", [", \"b\"", ""], "stateful_destroy"),
    ] {
        let workspace = frozen(fixture);
        workspace.plan().fails().says(STEP);
        workspace.guard(&["protect", "--check"]).exits(1);
        workspace.guard(&["protect", "--write"]).exits(0);
        workspace.guard(&["protect", "--check"]).exits(0);
        workspace.run(&["fmt", "-check", "-diff"]).exits(0);

        let unrefreshed = workspace.run(&["plan", "-no-color", "-refresh=false"]).exits(0).stdout;
        assert!(!unrefreshed.contains("\"format\""), "{unrefreshed}");
        workspace.run(&["plan", "-no-color"]).exits(0).says("1 to add, 0 to change, 0 to destroy");
        workspace.apply().is_silent().changes(&[]);
        assert!(!has_old_guards(&workspace.state()), "{fixture}");
        workspace.edit("main.tf", old, new).plan().is_refused_by(&[rule]);
    }
}

#[test]
fn guard_instances_stays_beside_guard_plan() {
    let workspace = frozen("instances-v0");
    workspace.guard(&["protect", "--write", "--protect", "terraform_data"]).exits(0);
    workspace.run(&["plan", "-no-color"]).exits(0).says("1 to add").says("0 to destroy");
    workspace.apply().is_silent().changes(&[]);
    // The target leaves `guard_instances` out of the plan.
    workspace
        .plan_with(&["-destroy", "-target=terraform_data.audit[2]"], &[])
        .fails()
        .says("Rule: stateful_destroy");
}

#[test]
fn the_old_blocks_go_wherever_they_stand_and_all_else_stays() {
    let output = "output \"guard_watch\" {\n  value = {\n    \"t.n\" = can(t.n.id)\n  }\n}\n";
    let own_output = "output \"guard_watch\" { value = \"mine\" }\n";
    let calls = "module \"a\" { source = \"../shared\" }\nmodule \"b\" { source = \"./b\" }\n";
    let reader = "output \"ok\" { value = guard_config.this.ok }\n";
    let settings = "mode = \"warn\"\n  allow_destroy = [\"orders\"]\n  protect = [\"acme_*\", var.more]\n  ignore = local.legacy";
    let windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let workspace = Workspace::empty();
    workspace
        .write(
            "root/main.tf",
            windows(format!("{calls}\n# Ours.\n{}\n{reader}", old_guards(settings))),
        )
        .write("root/providers.tf", "provider \"guard\" { approve = [\"a7c41f09be52d7e3\"] }\n")
        .write(
            "root/.guard.toml",
            windows(
                "protect = ['t'] # why\n\n[[approval]]\naddress = 'a.b'\nuntil = 2020-01-01\n"
                    .into(),
            ),
        )
        .write("root/b/main.tf", format!("{own_output}\n{}", old_guards("ignore = [\"*\"]")))
        .write("shared/main.tf", "resource \"t\" \"n\" {}\n")
        .write("shared/guards.tf", output);
    workspace.guard(&["protect", "root"]).exits(0).says("--write takes them out");
    let report = workspace.guard(&["protect", "root", "--write"]).exits(0).stdout;
    insta::assert_snapshot!(report + "---\n" + &read(workspace.path("root/guards.tf")));
    assert_eq!(
        read(workspace.path("root/main.tf")),
        windows(format!("{calls}\n# Ours.\n\n{reader}"))
    );
    assert_eq!(
        read(workspace.path("root/.guard.toml")),
        windows("protect = ['t', \"acme_*\"] # why\n".into())
    );
    assert_eq!(read(workspace.path("root/b/main.tf")), own_output);
    assert!(!workspace.path("shared/guards.tf").exists());
}

#[test]
fn a_roots_first_settings_keep_what_held_from_above() {
    let above = "protect = ['t']\nexclude = ['envs/*/old.tf']\n";
    let workspace = Workspace::empty();
    workspace
        .write(".guard.toml", above)
        .write("envs/prod/main.tf", old_guards("protect = [\"t\"]\nignore = [\"module.legacy\"]"))
        .write(
            "envs/prod/old.tf",
            "output \"ids\" { value = t.n.*.id }\nresource \"t\" \"n\" { for_each = {} }",
        )
        .write("envs/test/main.tf", old_guards("protect = [\"t\"]"));
    let protect = || workspace.guard(&["protect", "envs/prod", "--write"]);
    protect().exits(2).says("Add \"module.legacy\" to ignore there");
    workspace.commit("");
    protect().exits(0);
    assert_eq!(read(workspace.path("envs/prod/.guard.toml")), "ignore = [\"module.legacy\"]\n");
    workspace.guard(&["lint", "envs/prod"]).exits(0).says("no findings");
    assert_eq!(read(workspace.path(".guard.toml")), above);

    workspace.guard(&["protect", "envs/test", "--write"]).exits(0);
    assert!(!workspace.path("envs/test/.guard.toml").exists());
}

#[test]
fn no_config_puts_guard_instances_in_their_place() {
    let workspace = frozen("watch-v0");
    workspace.guard(&["protect", "--write", "--no-config"]).exits(0);
    let guards = read(workspace.path("guards.tf"));
    assert!(!has_old_guards(&guards) && !guards.contains("guard_plan"), "{guards}");
    workspace.apply().is_silent().changes(&[]);
    workspace.edit("main.tf", ", \"b\"", "").plan().is_refused_by(&["destroy"]);
}

#[test]
fn an_old_guard_that_cannot_be_edited_leaves_all_files_as_they_were() {
    let json = r#"{"resource": {"guard_watch": {"this": {"objects": {}}}}}"#;
    let overriding = "resource \"guard_config\" \"this\" { mode = \"warn\" }";
    for (file, content) in [("watch.tf.json", json), ("override.tf", overriding)] {
        let (workspace, main) = (Workspace::empty(), old_guards("protect = [\"t\"]"));
        workspace.write("main.tf", &main).write(file, content);
        workspace.guard(&["protect", "--write"]).exits(2).says("yourself");
        assert_eq!(read(workspace.path("main.tf")), main);
        assert_eq!(std::fs::read_dir(workspace.path("")).unwrap().count(), 2);
    }
}
