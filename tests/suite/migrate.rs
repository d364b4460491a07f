//! What `migrate` declines, prints and does to files. `real_cli/migrate` plans its rewrites.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::{Ran, Workspace, encodings, read};

const USERS: &str = r#"variable "names" { default = ["zoe", "al"] }

# Everyone.
resource "terraform_data" "user" {
  count = length(var.names) # one each
  input = var.names[count.index]
}
"#;
const CALL: &str = "module \"team\" { source = \"@\" }\n";

fn with(files: &[(&str, &str)]) -> Workspace {
    let workspace = Workspace::empty();
    workspace.write("main.tf", USERS);
    for (name, text) in files {
        workspace.write(name, text);
    }
    workspace
}

fn migrate(workspace: &Workspace, flags: &[&str]) -> Ran {
    workspace.guard(&[&["migrate", "--root", "--write"], flags].concat())
}

fn files(workspace: &Workspace) -> BTreeMap<PathBuf, Vec<u8>> {
    let all =
        ignore::WalkBuilder::new(workspace.path("")).standard_filters(false).build().flatten();
    all.filter_map(|entry| Some((entry.path().to_owned(), fs::read(entry.path()).ok()?))).collect()
}

#[track_caller]
fn changes_nothing(workspace: &Workspace, flags: &[&str], code: i32, reason: &str) {
    let before = files(workspace);
    let ran = migrate(workspace, flags).exits(code);
    let said = ran.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains(reason), "no {reason:?} in {said}");
    assert_eq!(files(workspace), before);
}

#[test]
fn the_preview_writes_nothing_and_shows_no_secret() {
    let more = r#"resource "terraform_data" "login" {
  count            = length(var.names)
  triggers_replace = "unchanged-hunter2"
  input            = { user = terraform_data.user[count.index].id, password = "hunter2" }
}
output "url" { value = "pg://app:hunter2@${terraform_data.user[0].id} --key=S3CR3T-hunter2" }
"#;
    let workspace = with(&[("more.tf", more), ("tests/a.tftest.hcl", "# terraform_data.user[0]")]);
    let before = files(&workspace);
    let ran =
        workspace.guard(&["migrate", "--root"]).exits(0).says("+  for_each = toset(var.names)");
    assert!(!format!("{ran:?}").contains("hunter2"), "{ran:?}");
    ran.says("tests/a.tftest.hcl names terraform_data.user").says("Nothing was written");
    assert_eq!(files(&workspace), before);
}

#[test]
fn a_file_stays_as_it_was_saved() {
    let workspace = with(&[]);
    migrate(&workspace, &[]).exits(0);
    let plain = read(workspace.path("main.tf"));
    assert!(plain.contains("# Everyone.\n") && plain.contains("toset(var.names) # one each\n"));
    changes_nothing(&workspace, &[], 0, "No block");
    changes_nothing(&workspace, &["--block", "terraform_data.user"], 0, "No block");

    let [utf16, _, marked, _] = &encodings(USERS.trim_end())[..] else { panic!() };
    let workspace = with(&[]);
    changes_nothing(workspace.write("main.tf", utf16), &[], 2, "UTF-16");
    migrate(workspace.write("main.tf", marked), &[]).exits(0);
    assert_eq!(fs::read(workspace.path("main.tf")).unwrap(), encodings(plain.trim_end())[2]);
    assert!(!read(workspace.path("moved.tf")).replace("\r\n", "").contains('\n'));
}

#[test]
fn each_line_keeps_its_own_end() {
    let main = "variable \"names\" { default = [\"zoe\", \"al\"] }\r\n\
        resource \"terraform_data\" \"user\" {\n\
        count = length(var.names)\r\n\
        triggers_replace = var.names[count.index]\n\
        input = <<-EOT\n  hello\r\n  ${var.names[count.index]}\n  EOT\r\n\
        }\r\n\
        terraform {\n  required_providers {\n  }\n}\n";
    let workspace = with(&[("main.tf", main)]);
    migrate(&workspace, &[]).exits(0);
    let expected = main
        .replace("count = length", "for_each = toset")
        .replace("var.names[count.index]", "each.key");
    assert_eq!(read(workspace.path("main.tf")), expected);

    workspace.guard(&["protect", "--root", "--write"]).exits(0);
    let protected = read(workspace.path("main.tf"));
    let (before, providers) = protected.split_once("terraform {").unwrap();
    assert!(expected.starts_with(before), "{protected:?}");
    assert!(providers.contains("guard") && !providers.contains('\r'), "{protected:?}");
}

#[test]
fn moved_blocks_are_added_where_a_plan_reads_them() {
    let has_moves = |workspace: &Workspace, file: &str, start: &str| {
        let text = read(workspace.path(file));
        assert!(text.starts_with(start) && text.ends_with("user[\"al\"]\n}\n"), "{text}");
    };
    let workspace = with(&[("moved.tf", "# Mine"), ("moved.tofu", "# Twin\n")]);
    migrate(&workspace, &["--cli", "tofu"]).exits(0);
    has_moves(&workspace, "moved.tf", "# Mine\n\nmoved");
    has_moves(&workspace, "moved.tofu", "# Twin\n\nmoved");

    let workspace = with(&[]);
    for unread in ["moves.txt", "override.tf", ".moved.tf", "moved.tofu"] {
        changes_nothing(&workspace, &["--moved", unread], 2, "would not read");
    }
    changes_nothing(&workspace, &["--moved", "absent/moved.tf"], 2, "absent/moved.tf");
    migrate(&workspace, &["--moved", "main.tf"]).exits(0);
    has_moves(&workspace, "main.tf", "variable");
    assert!(read(workspace.path("main.tf")).contains("for_each"));
    migrate(&with(&[("sub/x", "")]), &["--moved", "sub/moved.tf"]).says("no plan reads it");
}

#[test]
fn code_that_cannot_follow_is_declined() {
    let first = "output \"first\" { value = terraform_data.user[0].id }";
    let undone = "moved {\n from = terraform_data.user[\"al\"]\n to = terraform_data.user[1]\n}";
    let triggered = format!(
        "{}resource \"terraform_data\" \"other\" {{ count = 5 }}",
        USERS.replace(
            "  input",
            "  lifecycle { replace_triggered_by = [terraform_data.other[count.index]] }\n  input"
        )
    );
    let cases: [(&[(&str, &str)], &str); 6] = [
        (
            &[("a.tf.json", r#"{"output": {"a": {"value": "${terraform_data.user[0].id}"}}}"#)],
            "JSON",
        ),
        (
            &[(
                "override.tf",
                "resource \"terraform_data\" \"user\" { input = var.names[count.index] }",
            )],
            "override",
        ),
        (&[("a.tf", first), ("override.tf", "output \"first\" { value = 1 }")], "output.first"),
        (&[("a.tf", ""), ("a.tofu", first)], "only the other CLI"),
        (&[("moved.tf", undone)], "a cycle"),
        (&[("main.tf", &triggered)], "replace_triggered_by"),
    ];
    for (files, reason) in cases {
        changes_nothing(&with(files), &["--cli", "terraform"], 1, reason);
    }
}

#[test]
fn moves_that_chain_through_a_module_that_moves_are_declined() {
    let moved = |from: &str, to: &str| format!("moved {{\n from = {from}\n to = {to}\n}}\n");
    let call = USERS.replace(
        "resource \"terraform_data\" \"user\" {",
        "module \"team\" {\n source = \"./team\"",
    );
    let outer = call + &moved("terraform_data.a", "module.team[0].terraform_data.c");
    let inner = "variable \"input\" {}\nresource \"terraform_data\" \"c\" { triggers_replace = var.input }\n";
    let inner = inner.to_owned() + &moved("terraform_data.b", "terraform_data.c");
    let workspace = with(&[("main.tf", &outer), ("team/main.tf", &inner)]);
    changes_nothing(&workspace, &[], 1, "a cycle when the module moves");
}

#[test]
fn a_module_with_no_outputs_is_declined_only_where_its_value_is_read() {
    let call = USERS.replace(
        "resource \"terraform_data\" \"user\" {",
        "module \"team\" {\n source = \"./team\"",
    );
    let inner = "variable \"input\" {}\nresource \"terraform_data\" \"c\" { triggers_replace = var.input }\n";
    let using =
        |output: &str| with(&[("main.tf", &call), ("team/main.tf", inner), ("output.tf", output)]);
    changes_nothing(&using("output \"a\" { value = module.team }"), &[], 1, "has no outputs");
    let counted = "output \"a\" {\n value = length(module.team)\n depends_on = [module.team]\n}";
    migrate(&using(counted), &[]).exits(0);
}

#[test]
fn a_key_must_be_unique_public_and_known() {
    let workspace = with(&[("a.tf", "resource \"terraform_data\" \"seed\" {}")]);
    for (key, reason) in [
        ("length(var.names[count.index]) > 0", "not unique"),
        ("sensitive(var.names[count.index])", "sensitive"),
        ("\"${terraform_data.seed.id}-${count.index}\"", "unknown on a first apply"),
    ] {
        changes_nothing(&workspace, &["--key", key], 1, reason);
    }
    changes_nothing(&workspace, &["--key", "var.["], 2, "--key");
    changes_nothing(&workspace, &["--block", "terraform_data.absent"], 2, "no such block");
}

#[test]
fn the_proof_sees_a_difference_inside_unknown_values() {
    // The loop's `each` captures the `each.value` that stands in for the index.
    let captured =
        "[for each in [{ value = 7, key = \"k\" }] : \"${count.index}${terraform_data.seed.id}\"]";
    let seed = "resource \"terraform_data\" \"seed\" {}\n";
    for value in [
        captured.to_owned(),
        format!("provider::x::y({captured})"),
        format!("[path.cwd, {captured}]"),
    ] {
        let main =
            USERS.replace("  input", &format!("  triggers_replace = {value}\n  input")) + seed;
        let workspace = with(&[("main.tf", &main)]);
        changes_nothing(
            &workspace,
            &[],
            1,
            "triggers_replace of terraform_data.user[0] would change",
        );

        // Another block's missing values excuse nothing here.
        let open = USERS.replace("default = [\"zoe\", \"al\"]", "type = list(string)");
        workspace.write("open.tf", open.replace("names", "others").replace("\"user\"", "\"open\""));
        migrate(&workspace, &["--no-moved"]).exits(1).says("1 block rewritten");
        assert_eq!(read(workspace.path("main.tf")), main);
    }
}

#[test]
fn a_value_made_of_many_instances_is_proved() {
    let main = USERS.replace(
        "[\"zoe\", \"al\"]",
        &format!("{:?}", Vec::from_iter((0..100).map(|n| format!("u{n}")))),
    );
    let all = "output \"all\" { value = join(\",\", terraform_data.user[*].id) }";
    migrate(&with(&[("main.tf", &main), ("a.tf", all)]), &[]).exits(0).says("100 moved blocks");
}

#[test]
fn code_that_others_may_share_is_left_alone() {
    let downloaded = CALL.replace('@', "./.terraform/modules/team");
    let workspace = with(&[("main.tf", &downloaded), (".terraform/modules/team/main.tf", USERS)]);
    changes_nothing(&workspace, &[], 1, "was downloaded");

    let workspace =
        with(&[("env/main.tf", &CALL.replace('@', "../team")), ("team/main.tf", USERS)]);
    changes_nothing(&workspace, &["env"], 1, "other roots may call it");
    let named = ["env", "--block", "module.team.terraform_data.user"];
    migrate(&workspace, &named).exits(0).says("note: team lies outside this folder");
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use super::*;

    fn set_mode(workspace: &Workspace, file: &str, mode: u32) {
        fs::set_permissions(workspace.path(file), fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn links_are_declined_and_permissions_stay() {
        let workspace = with(&[("env/own.tf", "")]);
        symlink("../main.tf", workspace.path("env/main.tf")).unwrap();
        changes_nothing(&workspace, &["env"], 1, "is a link");
        symlink("env/own.tf", workspace.path("moved.tf")).unwrap();
        changes_nothing(&workspace, &[], 2, "is a link");

        set_mode(&workspace, "main.tf", 0o640);
        migrate(&workspace, &["--moved", "moves.tf"]).exits(0);
        assert_eq!(
            workspace.path("main.tf").metadata().unwrap().permissions().mode() & 0o777,
            0o640
        );
    }

    #[test]
    fn one_folder_that_cannot_be_written_stops_all() {
        let workspace = with(&[("call.tf", &CALL.replace('@', "./team")), ("team/main.tf", USERS)]);
        set_mode(&workspace, "team", 0o555);
        // Root writes anywhere, so there a missing folder stands in.
        let is_root = fs::write(workspace.path("team/probe"), "").is_ok();
        let flags: &[&str] = if is_root { &["--moved", "team/absent/moved.tf"] } else { &[] };
        changes_nothing(&workspace, flags, 2, "team/");
        set_mode(&workspace, "team", 0o755);
    }

    #[test]
    fn rewritten_files_keep_their_owner_and_mode() {
        let workspace = with(&[("versions.tf", "terraform {\n  required_providers {}\n}\n")]);
        for (file, command) in [("main.tf", "migrate"), ("versions.tf", "protect")] {
            let path = workspace.path(file);
            // Only root can give a file away. For any other user, the mode alone is at stake.
            chown(&path, Some(4321), Some(4322)).ok();
            set_mode(&workspace, file, 0o664);
            let access = || path.metadata().map(|file| (file.uid(), file.gid(), file.mode()));
            let (before, text) = (access().unwrap(), read(&path));
            workspace.guard(&[command, "--root", "--write"]).exits(0);
            assert_ne!(read(&path), text);
            assert_eq!(access().unwrap(), before);
        }
    }

    #[test]
    fn a_verification_that_cannot_start_changes_nothing() {
        changes_nothing(&with(&[]), &["--verify", "--cli", "./absent"], 2, "cannot run");
    }
}
