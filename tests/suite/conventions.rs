//! What any command-line tool is expected to have, and that the docs hold together.

use std::path::Path;

use crate::lint::BAD;
use crate::support::{Ran, Workspace, code_blocks, read, repository, tool};

#[test]
fn version_and_help() {
    let workspace = Workspace::empty();
    workspace.guard(&["--version"]).exits(0).says(env!("CARGO_PKG_VERSION"));
    for command in ["install", "protect", "check", "diff", "instances", "lint", "completions"] {
        workspace.guard(&[]).exits(0).says(command);
        workspace.guard(&[command, "--help"]).exits(0).says("Examples:");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_a_flag() {
    let script = "source <(terraform-provider-guard completions bash)
        COMP_WORDS=(terraform-provider-guard check --ref) COMP_CWORD=2
        function=$(complete -p terraform-provider-guard | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        $function terraform-provider-guard --ref check; echo \"${COMPREPLY[@]}\"";
    assert_eq!(Workspace::empty().shell(script).exits(0).stdout, "--refactor\n");
}

#[test]
fn every_link_in_the_docs_leads_somewhere() {
    let pages = ignore::Walk::new(repository(""))
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|extension| extension == "md"));
    let mut links = 0;
    for page in pages.filter(|page| !page.path().starts_with(repository("target"))) {
        let text = read(page.path());
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.contains("://"))
        {
            assert!(
                page.path().parent().unwrap_or(Path::new("")).join(target).exists(),
                "{target} in {:?}",
                page.path()
            );
            links += 1;
        }
    }
    assert!(links > 50);
}

mod tools {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn the_pre_commit_hook_stops_positional_code() {
        let (workspace, program) =
            (Workspace::empty(), tool("pip:pre-commit==4.3.0").join("bin/pre-commit"));
        workspace
            .write("hooks/.pre-commit-hooks.yaml", read(repository(".pre-commit-hooks.yaml")))
            .write("user/main.tf", BAD);
        let commit = "git init -q; git add .; git -c user.name=test -c user.email=test@localhost commit -qm test";
        let script = format!(
            "cd hooks; {commit}; cd ../user; {commit}; {program:?} try-repo ../hooks guard-lint-system --all-files"
        );
        workspace.shell(&script).exits(1).says("positional_count");
    }

    #[test]
    fn the_workflows_and_the_guides_job_pass_actionlint() {
        let workspace = Workspace::empty();
        workspace.write("guide.yml", &code_blocks("docs/guides/ci.md", "yaml")[0]);
        let mut actionlint = workspace.program(tool("actionlint=1.7.12").join("bin/actionlint"));
        actionlint.arg("-shellcheck").arg(tool("shellcheck=0.11.0").join("bin/shellcheck"));
        Ran::from(actionlint.arg("guide.yml").args(
            ["ci", "release"].map(|name| repository(&format!(".github/workflows/{name}.yml"))),
        ))
        .exits(0);
    }
}
