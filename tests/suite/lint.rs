//! The `lint` command.

use crate::support::{GUARD, Ran, Workspace, encodings};

pub const BAD: &str = "resource \"terraform_data\" \"a\" {\n  count = length(var.l)\n  input = var.l[count.index]\n}\n";

fn lint(workspace: &Workspace, arguments: &[&str]) -> Ran {
    workspace.guard(&[&["lint", "--format", "json"], arguments].concat())
}

#[test]
fn it_walks_modules_and_skips_what_is_not_the_users() {
    let workspace = Workspace::empty();
    for folder in ["a", "a/deep", ".hidden", ".terraform/modules/x", "ignored"] {
        workspace.write(&format!("{folder}/main.tf"), BAD);
    }
    workspace
        .write(".gitignore", "ignored/\n")
        .write("a/.#main.tf", "{")
        .write("clean/main.tf", "");
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", workspace.path("a/loop")).unwrap();

    assert_eq!(
        lint(&workspace, &[]).exits(1).each("file"),
        [".hidden/main.tf", "a/main.tf", "a/deep/main.tf"]
    );
    assert_eq!(
        lint(&workspace, &["a/deep", "./a/deep/", "ignored"]).each("file"),
        ["a/deep/main.tf", "ignored/main.tf"]
    );
    workspace.guard(&["lint", "clean"]).exits(0).says("Passed: no findings. Looked at 1 module.");
}

#[test]
fn a_file_is_judged_within_its_module_and_reported_alone() {
    let workspace = Workspace::empty();
    let through_a_local = BAD.replace("length(var.l)", "local.n").replace("\"a\"", "\"b\"");
    workspace
        .write("a.tf", format!("{BAD}locals {{ n = length(var.l) }}"))
        .write("b.tf", through_a_local);
    assert_eq!(lint(&workspace, &["b.tf"]).exits(1).each("address"), ["terraform_data.b"]);
}

#[test]
fn every_encoding_gives_the_same_result() {
    let workspace = Workspace::empty();
    let clean = lint(workspace.write("main.tf", BAD), &[]).stdout;
    let settings = encodings("[rules]\npositional_count = \"Error\"\n");
    for (source, settings) in encodings(BAD).into_iter().zip(settings) {
        assert_eq!(
            lint(workspace.write("main.tf", source).write(".guard.toml", settings), &[])
                .exits(1)
                .stdout,
            clean
        );
    }
}

#[test]
fn a_syntax_error_is_placed_and_the_rest_is_still_judged() {
    let workspace = Workspace::empty();
    workspace
        .write("bad/main.tf", "locals {\n  é = ]\n}\n")
        .write("bad/b.tf.json", "{\n  \"a\" 1}")
        .write("good/main.tf", BAD);
    let ran = lint(&workspace, &[])
        .exits(2)
        .says("bad/main.tf:2:")
        .says("bad/b.tf.json:2:7: syntax error");
    assert_eq!(ran.each("file"), ["good/main.tf"]);
}

#[test]
fn a_wrong_path_or_setting_is_named() {
    let workspace = Workspace::empty();
    workspace.write("docs/README.md", "").write("m/main.tf", BAD);
    lint(&workspace, &["nowhere"]).exits(2).says("nowhere: there is no such file or folder");
    lint(&workspace, &["docs"]).exits(2).says("docs: it holds no .tf");

    lint(&workspace, &["--config", "none.toml"]).exits(2).says("none.toml");
    for (settings, cause) in [
        ("\nignores = []", "line 2: unknown field `ignores`"),
        ("[rules]\npositional = \"off\"", "there is no rule \"positional\""),
        ("[rules]\nkeyed_splat = \"fatal\"", "write \"error\", \"warning\" or \"off\""),
        ("allow = [\"module.m[0].t.n\"]", "numeric index"),
        ("allow = [\"carol\"]", "not an address"),
        ("max_destroy = -1", "line 1"),
        ("exclude = [\"a/{b\"]", "in exclude is not a glob"),
    ] {
        lint(workspace.write(".guard.toml", settings), &[])
            .exits(2)
            .says(".guard.toml")
            .says(cause);
    }
}

#[test]
fn the_nearest_settings_apply() {
    let workspace = Workspace::empty();
    workspace
        .write(".guard.toml", "[rules]\npositional_count = \"warning\"")
        .write("a/main.tf", BAD);
    workspace.write("b/.guard.toml", "ignore = [\"terraform_data.*\"]").write("b/c/main.tf", BAD);
    assert_eq!(lint(&workspace, &[]).exits(0).each("severity"), ["warning"]);
}

#[test]
fn input_past_the_limits_is_refused() {
    let workspace = Workspace::empty();
    let many = |piece: &str| piece.repeat(50_000);
    for deep in [
        format!("{}1{}", many("["), many("]")),
        format!("{}1{}", many("{a="), many("}")),
        format!("{}1{}", many("\"${"), many("}\"")),
        format!("{}1{}", many("f("), many(")")),
        many("1 + ") + "1",
        many("a ? b : ") + "1",
        many("!") + "a",
        "b".to_owned() + &many("[*].c"),
    ] {
        lint(workspace.write("main.tf", format!("locals {{\na = {deep}\n}}")), &[])
            .exits(2)
            .says("guard's limit");
    }
    lint(workspace.write("main.tf", many("a {\n") + &many("}\n")), &[])
        .exits(2)
        .says("guard's limit");
    lint(workspace.write("main.tf", vec![b' '; 17 << 20]), &[]).exits(2).says("8 MiB");

    workspace.write("a.tf.json", format!("{{\"locals\":{{\"a\":{}{}}}}}", many("["), many("]")));
    lint(&workspace, &[]).exits(2).says("guard's limit");
}

#[test]
fn every_format_shows_the_same_finding_and_keeps_users_text_as_text() {
    let workspace = Workspace::empty();
    workspace
        .write("a b,c/main.tf", BAD.replace("index]", "index] # \u{1b}[2J ``` ::error::%0A @team"));
    for format in ["text", "json", "markdown", "sarif", "github"] {
        let output = workspace.guard(&["lint", "--format", format]).exits(1).stdout;
        assert!(!output.contains('\u{1b}'));
        insta::assert_snapshot!(format, output.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }
}

#[test]
fn colour_follows_the_usual_variables() {
    let workspace = Workspace::empty();
    let coloured = |variables: &[(&str, &str)]| {
        let mut command = workspace.write("main.tf", BAD).program(GUARD);
        Ran::from(command.arg("lint").envs(variables.iter().copied())).stdout.contains('\u{1b}')
    };
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_list_of_changed_files_may_hold_deleted_and_other_files() {
    let workspace = Workspace::empty();
    workspace.write("m/main.tf", BAD).write("Makefile", "").write("LICENSE", "").commit(".");
    std::fs::remove_file(workspace.path("Makefile")).unwrap();
    workspace.commit(".");
    let skipped = ["gone/main.tf", "gone.md", "Makefile", "LICENSE"];
    lint(&workspace, &skipped).exits(0).says("skipped gone/main.tf").says("skipped LICENSE");
    assert_eq!(
        lint(&workspace, &[&skipped[..], &["m/main.tf"]].concat()).exits(1).each("file"),
        ["m/main.tf"]
    );
    lint(&workspace, &["LICENSE", "modlues"]).exits(2).says("modlues: there is no such");
}

#[test]
fn excluded_paths_count_from_their_settings() {
    let workspace = Workspace::empty();
    workspace.write(".guard.toml", "exclude = [\"examples\", \"./old/**\", \"*.made.tf\"]");
    for file in ["a/examples/x/main.tf", "old/main.tf", "a/old/main.tf", "a/b.made.tf"] {
        workspace.write(file, BAD);
    }
    workspace.write("a/main.tf", "").write("a/c.made.tf", "{").write("examples/main.tf", "{");
    assert_eq!(lint(&workspace, &[]).exits(1).each("file"), ["a/old/main.tf"]);
    lint(&workspace, &["old/main.tf", "a/examples"]).exits(0);
}

#[test]
fn a_base_leaves_only_what_is_new() {
    let workspace = Workspace::empty();
    let child =
        "variable \"v\" {}\nresource \"t\" \"k\" { for_each = { for n, x in var.v : n => x } }";
    let call = |value| format!("module \"m\" {{\nsource = \"./m\"\nv = {value}\n}}\n{BAD}");
    workspace.write("main.tf", call("{ a = 1 }")).write("m/main.tf", child);
    lint(&workspace, &["--base", "HEAD"]).exits(2).says("not in a git repository");
    workspace.commit(".").write("main.tf", format!("\n\n{}", call("{ b = 1 }")));
    workspace
        .guard(&["lint", "--base", "HEAD"])
        .exits(0)
        .says("left out 1 finding that HEAD has too");
    workspace.write("main.tf", call("[1, 2]")).write("new/main.tf", BAD);
    assert_eq!(
        lint(&workspace, &["--base", "HEAD"]).exits(1).each("file"),
        ["m/main.tf", "new/main.tf"]
    );
    lint(&workspace, &["--base", "nowhere"]).exits(2).says("git knows no revision");
}

#[test]
fn a_downloaded_module_is_read_for_its_outputs_alone() {
    let workspace = Workspace::empty();
    let keyed = "resource \"t\" \"k\" { for_each = var.m }\noutput \"all\" { value = t.k }";
    let manifest =
        r#"{"Modules": [{"Key": "m", "Source": "acme/m/aws", "Dir": ".terraform/modules/m"}]}"#;
    workspace.write(
        "main.tf",
        "module \"m\" { source = \"acme/m/aws\" }\noutput \"o\" { value = module.m.all[0] }",
    );
    lint(&workspace, &[]).exits(0);
    workspace
        .write(".terraform/modules/modules.json", manifest)
        .write(".terraform/modules/m/main.tf", format!("{BAD}{keyed}"));
    assert_eq!(lint(&workspace, &[]).exits(1).each("address"), ["output.o"]);
}

#[cfg(unix)]
#[test]
fn a_file_that_modules_share_by_a_link_is_read() {
    let workspace = Workspace::empty();
    workspace.write("shared.tf", BAD).write("m/main.tf", "");
    std::os::unix::fs::symlink("../shared.tf", workspace.path("m/shared.tf")).unwrap();
    assert_eq!(lint(&workspace, &["m"]).exits(1).each("file"), ["m/shared.tf"]);
}

#[test]
fn a_folder_of_snippets_that_repeat_a_name_is_still_judged() {
    let workspace = Workspace::empty();
    let ran = workspace.write("a.tf", BAD).write("b.tf", BAD).guard(&["lint", "--format=json"]);
    assert!(ran.exits(1).each("rule").contains(&"positional_count".to_owned()));
}
