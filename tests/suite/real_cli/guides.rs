//! The guides, followed word for word.

use crate::support::{Ran, Workspace, code_blocks, read};

#[test]
fn from_count_to_for_each() {
    let page = "docs/guides/count-to-for-each.md";
    let (code, steps, workspace) =
        (code_blocks(page, "terraform"), code_blocks(page, "sh"), Workspace::empty());
    workspace.write("main.tf", &code[0]).shell(&steps[0]).exits(0);
    let ids = workspace.output("ids");
    workspace.write("main.tf", &code[1]).shell(&steps[1]).exits(0).says("Wrote 3 moved blocks");
    workspace.shell(&steps[2]).exits(0).says("0 added, 0 changed, 0 destroyed");
    assert_eq!(workspace.output("ids"), ids, "the guide's list is unsorted, and keeps its order");
}

#[test]
fn the_settings_page_and_the_command_pages() {
    let workspace = Workspace::empty();
    workspace.write(".guard.toml", &code_blocks("docs/commands/settings.md", "toml")[0]);
    workspace
        .write("modules/network/main.tf", "")
        .write("main.tf", "resource \"terraform_data\" \"a\" {}");
    workspace.shell(&code_blocks("docs/commands/check.md", "sh")[0]).exits(0).says("**Passed");
    workspace.shell(&code_blocks("docs/commands/lint.md", "sh")[0]).exits(0).says("2 modules");
    workspace
        .shell(&code_blocks("docs/commands/protect.md", "sh")[0])
        .exits(0)
        .says("no guard to add");
}

/// Answers `yes` wherever the CLI asks.
fn agreeing(workspace: &Workspace, script: &str) -> Ran {
    workspace
        .shell(&format!("terraform() {{ command terraform \"$@\" <<<yes; }}\n{script}"))
        .exits(0)
}

/// Providers come from its own home alone.
fn newcomer() -> Workspace {
    let workspace = Workspace::empty();
    std::fs::create_dir_all(workspace.home().join(".terraform.d/plugins")).unwrap();
    workspace.use_only_mirrors(&[workspace.home().join(".terraform.d/plugins")]);
    workspace
}

/// Its blocks count as holding data.
fn estate() -> Workspace {
    let workspace = newcomer();
    workspace.write(".guard.toml", "protect = ['terraform_data']");
    workspace.start(&code_blocks("docs/guides/count-to-for-each.md", "terraform")[0])
}

#[test]
fn the_readme() {
    let (workspace, steps) = (newcomer(), code_blocks("README.md", "sh"));
    workspace.copy("examples/demo").init().apply();
    agreeing(&workspace, &format!("{}\n{}", steps[2].lines().last().unwrap(), steps[0]))
        .says("1 added, 0 changed, 0 destroyed");
    let refusal = workspace.edit("main.tf", "\"bob\", ", "").run(&["plan", "-no-color"]).exits(1);
    let shown = code_blocks("README.md", "text")[0].clone();
    shown.lines().fold(refusal, Ran::says);
}

#[test]
fn adopting() {
    let page = "docs/guides/adopting.md";
    let (workspace, steps) = (estate(), code_blocks(page, "sh"));
    agreeing(&workspace, &steps[0]).says("2 added, 0 changed, 0 destroyed");
    workspace.edit("main.tf", "\"bob\", ", "").plan().fails().says("Rule: index_shift");
    workspace.write("warn.tf", &code_blocks(page, "terraform")[0]);
    workspace.plan().passes().says("Rule: index_shift");
    std::fs::remove_file(workspace.path("warn.tf")).unwrap();
    workspace.edit("main.tf", "\"carol\"", "\"bob\", \"carol\"");
    agreeing(&workspace, &steps[1]).says("Success");

    workspace.guard(&["install", "--source=example.com/acme/guard"]).exits(0);
    agreeing(workspace.edit("guards.tf", "terraform.local/local", "example.com/acme"), &steps[2])
        .says("No changes");
    agreeing(&workspace, &steps[3]).says("2 destroyed");
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn module_authors() {
    let code = code_blocks("docs/guides/module-authors.md", "terraform");
    let workspace = Workspace::new();
    workspace.write("teams/main.tf", &code[0]);
    let workspace = workspace.start("module \"m\" {\nsource = \"./teams\"\nteams = [\"al\", \"bob\"]\nquotas = { al = 1, bob = 2 }\n}\n");
    workspace.edit("main.tf", ", \"bob\"", "").plan().is_refused_by(&["destroy", "missing_key"]);
    workspace.edit("main.tf", ", bob = 2", "").write("guard.tf", &code[1]);
    workspace.plan().is_silent().changes(&["delete module.m.terraform_data.bucket[\"bob\"]"]);
    workspace.write("guard.tf", &code[2]).plan_with(&["-destroy"], &[]).is_silent();
}

#[test]
fn the_ci_job() {
    let job = &code_blocks("docs/guides/ci.md", "yaml")[0];
    let steps: Vec<&str> =
        job.lines().filter_map(|it| it.split_once("- run: ")).map(|it| it.1).skip(1).collect();
    let workspace = estate();
    let run =
        || workspace.shell(&format!("GITHUB_STEP_SUMMARY=summary\n{}", steps.join("\n"))).exits(1);
    workspace.edit("main.tf", "\"bob\", ", "");
    run().says("::error file=main.tf,line=5,title=positional_count::");
    workspace.write(".guard.toml", "rules.positional_count = 'off'");
    run().says("::error title=index_shift::");
    assert!(read(workspace.path("summary")).contains("| at | before | after |"));
}
