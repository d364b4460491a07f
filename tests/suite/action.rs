//! The GitHub Action's script against a release packed here, and the CI guide's recipes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::lint::BAD;
use crate::support::{GUARD, Ran, Workspace, code_blocks, read, repository, tool};

const GUIDE: &str = "docs/guides/ci.md";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const SUMS: &str = concat!("terraform-provider-guard_", env!("CARGO_PKG_VERSION"), "_SHA256SUMS");

/// Packs a program as a release does, where GitHub would serve it for `acme/guard`.
fn pack(program: &Path, server: &Path) -> PathBuf {
    let folder = server.join(format!("acme/guard/releases/download/v{VERSION}"));
    fs::create_dir_all(&folder).unwrap();
    let script = "import release, sys; program, folder = map(release.Path, sys.argv[1:]); \
        release.write_zip(program, folder); release.write_checksums(folder)";
    let mut python = Command::new("python3");
    python.current_dir(repository("scripts")).args(["-Bc", script]).arg(program).arg(&folder);
    Ran::from(&mut python).exits(0);
    folder
}

static SERVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let server = Path::new(env!("CARGO_TARGET_TMPDIR")).join("action");
    pack(Path::new(GUARD), &server);
    server
});

/// Runs the script as a runner would, with the variables that `action.yml` makes of the inputs.
fn action(workspace: &Workspace, inputs: &[(&str, &str)]) -> Ran {
    let mut command = workspace.program(repository("scripts/action"));
    for file in ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"] {
        fs::write(workspace.home().join(file), "").unwrap();
        command.env(file, workspace.home().join(file));
    }
    let definition = read(repository("action.yml"));
    for (input, value) in inputs {
        let line = format!(": ${{{{ inputs.{input} }}}}");
        let variable = definition.lines().find_map(|text| text.trim().strip_suffix(&line));
        command.env(variable.unwrap(), value);
    }
    command
        .env("GITHUB_ACTION_PATH", repository(""))
        .env("GITHUB_SERVER_URL", format!("file://{}", SERVER.display()))
        .env("GUARD_ACTION_REPOSITORY", "acme/guard")
        .env("RUNNER_TEMP", workspace.home())
        .env("RUNNER_OS", if cfg!(target_os = "macos") { "macOS" } else { "Linux" })
        .env("RUNNER_ARCH", if cfg!(target_arch = "aarch64") { "ARM64" } else { "X64" });
    Ran::from(&mut command)
}

fn output(workspace: &Workspace, name: &str) -> Option<String> {
    let outputs = read(workspace.home().join("GITHUB_OUTPUT"));
    outputs.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

fn plan(name: &str) -> String {
    read(repository(&format!("tests/fixtures/plans/{name}.json")))
}

#[test]
fn check_reports_and_keeps_each_exit_code() {
    let workspace = Workspace::empty();
    let check = |arguments| {
        action(&workspace, &[("command", "check"), ("arguments", arguments), ("sarif", "true")])
    };
    let comment = || read(output(&workspace, "comment-file").unwrap());
    workspace.write("a $plan.json", plan("block_rename")).write("ok.json", plan("ok_append"));

    check("'a $plan.json'\n--moved moved.tf\n").exits(1).says("::error ");
    assert_eq!(output(&workspace, "exit-code").unwrap(), "1");
    assert!(comment().contains("unmoved_rename"));
    assert_eq!(comment(), read(workspace.home().join("GITHUB_STEP_SUMMARY")));
    assert!(read(output(&workspace, "sarif-file").unwrap()).contains("\"2.1.0\""));
    assert!(read(workspace.path("moved.tf")).contains("moved {"));

    check("ok.json").exits(0);
    check("--no-such-flag").exits(2);
    assert!(comment().starts_with("<!-- guard-report -->\nguard could not judge"));
    assert_eq!(output(&workspace, "sarif-file"), None);
    check("'ok.json").exits(2).says("quote left open");
}

#[test]
fn lint_and_diff_run_in_the_working_directory() {
    let workspace = Workspace::empty();
    let users = "resource \"terraform_data\" \"user\" {\n  count = length(local.names)\n  \
        triggers_replace = local.names[count.index]\n}\nlocals {\n  names = [\"al\", \"bo\", \"cy\"]\n}\n";
    workspace.write("bad/main.tf", BAD).write("team/main.tf", users).commit("");
    action(&workspace, &[("command", "lint"), ("working-directory", "bad")])
        .exits(1)
        .says("title=positional_count");
    workspace.edit("team/main.tf", "\"bo\", ", "");
    let inputs =
        [("command", "diff"), ("arguments", "--all --base HEAD..."), ("working-directory", "team")];
    action(&workspace, &inputs).exits(1).says("title=index_shift");
    action(&workspace, &[("command", "install")])
        .exits(2)
        .says("must be lint, diff, check or protect");
}

const BUCKET: &str = "provider \"aws\" {}\nresource \"aws_s3_bucket\" \"logs\" {}\n";

#[test]
fn protect_only_checks_and_fails_until_the_guards_are_written() {
    let workspace = Workspace::empty();
    let protect =
        |arguments| action(&workspace, &[("command", "protect"), ("arguments", arguments)]);
    let comment = || read(output(&workspace, "comment-file").unwrap());
    workspace.write("prod/main.tf", BUCKET);

    protect("prod").exits(1).says("::error title=guard::The guards are out of date");
    assert!(comment().contains("out of date") && comment().contains("guards.tf"), "{}", comment());
    protect("prod --write").exits(2);
    assert!(comment().contains("could not judge"));
    assert!(!workspace.path("prod/guards.tf").exists());

    workspace.guard(&["protect", "prod", "--write"]).exits(0);
    assert!(!protect("prod").exits(0).stdout.contains("::error"));
    assert!(comment().starts_with("<!-- guard-report -->\n**guard: The guards are up to date"));
    action(&workspace, &[("command", "protect"), ("sarif", "true")]).exits(2).says("no SARIF");
}

#[test]
fn only_a_verified_release_runs() {
    let workspace = Workspace::empty();
    workspace.write("program", "#!/bin/sh\ntouch ran\n");
    let release = pack(&workspace.path("program"), &workspace.home());
    let lint =
        || action(&workspace, &[("command", "lint"), ("download-from", release.to_str().unwrap())]);
    let sums = read(release.join(SUMS));
    lint().exits(0);
    fs::remove_file(workspace.path("ran")).unwrap();

    workspace.write("program", "#!/bin/sh\ntouch ran # another build\n");
    pack(&workspace.path("program"), &workspace.home());
    fs::write(release.join(SUMS), &sums).unwrap();
    lint().exits(2).says("does not match its checksum");
    fs::write(release.join(SUMS), sums.replace(".zip", ".zip.old")).unwrap();
    lint().exits(2).says("has no entry");
    fs::remove_file(release.join(SUMS)).unwrap();
    lint().exits(2).says("Cannot fetch");
    assert!(!workspace.path("ran").exists());
    assert_eq!(read(workspace.home().join("GITHUB_PATH")), "");
    assert_eq!(output(&workspace, "exit-code").unwrap(), "2");
}

/// The one `run: |` script in a recipe of the guide.
fn script_of(recipe: &str) -> String {
    let text = recipe.split_once("run: |\n").unwrap().1;
    let indent = &text[..text.len() - text.trim_start().len()];
    text.lines().map_while(|line| line.strip_prefix(indent)).collect::<Vec<_>>().join("\n")
}

/// The three calls of `gh api` that the guide makes, on the comments in `comments.json`.
const GH: &str = r#"gh() {
  local last=${*: -1} change
  case "$*" in
    "api --paginate issues/7/comments --jq "*) jq -r "$last" comments.json; return ;;
    "api --silent issues/7/comments --field body=@"*)
      change='. + [{id: length, user: {login: "github-actions[bot]"}, body: $body}]' ;;
    "api --silent --method PATCH issues/comments/"*" --field body=@"*)
      change=".[${5##*/}].body = \$body" ;;
    *) return 1 ;;
  esac
  jq --rawfile body "${last#body=@}" "$change" comments.json >changed.json
  mv changed.json comments.json
}"#;

/// Whether Atlantis refuses a custom policy's output: before 0.39, and since.
fn atlantis_refuses(output: &str) -> [bool; 2] {
    let failures = regex::Regex::new(r#"[1-9][0-9]* failure|failures": \["#).unwrap();
    [
        output.to_lowercase().contains("fail"),
        output.is_empty() || output.trim_start().starts_with("FAIL") || failures.is_match(output),
    ]
}

#[test]
fn every_atlantis_follows_guards_exit_code() {
    let workspace = Workspace::empty();
    let renamed = plan("block_rename");
    workspace
        .write("step", script_of(&code_blocks(GUIDE, "yaml")[2]))
        .write(".guard.toml", "[rules]\nunmoved_rename = \"warning\"\nstateful_destroy = \"off\"\n")
        .write("clean", plan("ok_append"))
        .write("warned", &renamed)
        .write("warned of a name", renamed.replace("journal", "Failover"))
        .write("warned of a count", renamed.replace("gd-events", "2 failures"))
        .write("shift", plan("iam_shift_head"));
    for (file, exit_code, shown) in [
        ("clean", 0, "Passed: no findings"),
        ("warned", 0, "to   = aws_dynamodb_table.journal"),
        ("warned of a name", 0, "warnings are left out"),
        ("warned of a count", 0, "warnings are left out"),
        ("shift", 1, "index_shift"),
        ("missing", 2, "missing"),
    ] {
        workspace.guard(&["check", file]).exits(exit_code);
        let ran = workspace.shell(&format!("SHOWFILE='{file}' sh step")).exits(0).says(shown);
        assert_eq!(atlantis_refuses(&ran.stdout), [exit_code != 0; 2], "{}", ran.stdout);
    }
}

mod tools {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn the_protect_hook_fails_after_a_rename_until_the_guards_follow() {
        let workspace = Workspace::empty();
        let pre_commit = tool("pip:pre-commit==4.3.0").join("bin/pre-commit");
        let hooks = read(repository(".pre-commit-hooks.yaml"));
        workspace.write("hooks/.pre-commit-hooks.yaml", hooks).commit("hooks");
        workspace
            .write("user/main.tf", BUCKET.replace("provider \"aws\" {}", ""))
            .guard(&["protect", "user", "--write"])
            .exits(0);
        workspace.commit("user").edit("user/main.tf", "logs", "audit");
        let hook =
            format!("cd user; git add .; {pre_commit:?} try-repo ../hooks guard-protect-system");
        workspace.shell(&hook).exits(1).says("guards.tf");
        workspace.guard(&["protect", "user", "--write"]).exits(0);
        workspace.shell(&hook).exits(0).says("Passed");
    }

    #[test]
    fn the_guides_workflow_fits_the_actions_inputs_and_outputs() {
        let (workspace, job) = (Workspace::empty(), &code_blocks(GUIDE, "yaml")[0]);
        workspace
            .write("action.yml", read(repository("action.yml")))
            .write(".github/workflows/guide.yml", job)
            .edit(
                ".github/workflows/guide.yml",
                &format!("OWNER/terraform-provider-guard@v{VERSION}"),
                "./",
            )
            .commit("");
        Ran::from(&mut workspace.program(tool("actionlint=1.7.12").join("bin/actionlint")))
            .exits(0);
    }

    #[test]
    fn each_job_of_a_matrix_keeps_its_own_comment() {
        let (workspace, step) = (Workspace::empty(), script_of(&code_blocks(GUIDE, "yaml")[0]));
        let jq = tool("jq=1.8.2").join("bin");
        workspace.write("comments.json", "[]");
        let (prod, odd) = ("{\n  \"root\": \"prod\"\n}", r#"{"root": "\" -->\n@team"}"#);
        for (job, matrix, report) in [
            ("plan", prod, "old"),
            ("plan", odd, "refused"),
            ("lint", "null", "old"),
            ("diff", "null", "warned"),
            ("plan", prod, "passed"),
            ("lint", "null", "clean"),
        ] {
            let inputs =
                format!("ISSUES=issues NUMBER=7 COMMENT=report JOB={job} MATRIX='{matrix}'");
            workspace.write("report", report);
            workspace.shell(&format!("PATH={jq:?}:$PATH {inputs}\n{GH}\n{step}")).exits(0);
        }
        let comments: Vec<serde_json::Value> =
            serde_json::from_str(&read(workspace.path("comments.json"))).unwrap();
        let bodies = comments.iter().map(|comment| comment["body"].as_str().unwrap());
        let shown: Vec<_> = bodies.map(|body| body.split_once("-->\n\n").unwrap().1).collect();
        assert_eq!(
            shown,
            [
                "    plan {\"root\":\"prod\"}\n\npassed",
                "    plan {\"root\":\"\\\" -->\\n@team\"}\n\nrefused",
                "    lint \n\nclean",
                "    diff \n\nwarned",
            ]
        );
    }
}
