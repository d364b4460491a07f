//! The guides, followed word for word.

use crate::support::{Ran, Workspace, code_blocks, read, repository, undated};

#[test]
fn from_count_to_for_each() {
    let page = "docs/guides/count-to-for-each.md";
    let (code, steps, workspace) =
        (code_blocks(page, "terraform"), code_blocks(page, "sh"), Workspace::empty());
    let ids = |name: &str| {
        workspace.shell(&format!("TF_WORKSPACE={name} terraform output -json ids")).exits(0).stdout
    };
    workspace.write("main.tf", &code[0]).shell(&steps[0]).exits(0);
    workspace.write(".gitignore", "*.tfstate*\n.terraform\n").commit("");
    let before = ["default", "prod"].map(ids);

    workspace.shell(&steps[1]).exits(0).says("0 added, 0 changed, 0 destroyed");
    assert_eq!(read(workspace.path("main.tf")), code[1]);
    workspace.shell(&steps[2]).exits(0).says("wrong_move").says("No changes.");
    assert_eq!(
        ["default", "prod"].map(ids),
        before,
        "the lists are unsorted, and keep their order"
    );
}

#[test]
fn workspaces_take_turns_with_moved_blocks() {
    let page = "docs/guides/count-to-for-each.md";
    let (steps, workspace) = (code_blocks(page, "sh"), Workspace::empty());
    workspace.write("main.tf", &code_blocks(page, "terraform")[0]).shell(&steps[0]).exits(0);
    workspace.write(".gitignore", "*.tfstate*\n.terraform\n").commit("");
    workspace.shell(&steps[1]).exits(0);
    workspace.shell(&steps[3]).exits(0).says("0 added, 0 changed, 0 destroyed").says("[\"erin\"]");
}

#[test]
fn the_caller_of_a_published_module_gets_its_moves() {
    let page = "docs/guides/count-to-for-each.md";
    let (steps, workspace) = (code_blocks(page, "sh"), Workspace::empty());
    workspace.write("team/main.tf", &code_blocks(page, "terraform")[0]).commit("team");
    workspace.shell(&format!("cd team; git tag v1\n{}", steps[4])).exits(0);
    workspace.commit("team").shell("git -C team tag v2").exits(0);

    let source = format!("git::file://{}?ref=v1", workspace.path("team").display());
    let call = format!("module \"team\" {{\nsource = {source:?}\nusers = [\"zoe\", \"al\"]\n}}\n");
    let in_root = |script: &str| workspace.shell(&format!("cd root\n{script}")).exits(0);
    workspace.write("root/main.tf", call);
    in_root(&format!("terraform init; terraform apply -auto-approve\n{}", steps[5]));
    workspace.edit("root/main.tf", "ref=v1", "ref=v2");
    in_root(&steps[6]).says("has moved to module.team.terraform_data.user[\"zoe\"]");
}

#[test]
fn the_settings_page_and_the_command_pages() {
    let workspace = Workspace::empty();
    let settings = ["commands/settings", "guides/approving"]
        .map(|page| code_blocks(&format!("docs/{page}.md"), "toml").remove(0));
    workspace.write(".guard.toml", settings.concat());
    workspace
        .write("modules/network/main.tf", "")
        .write("main.tf", "resource \"terraform_data\" \"a\" {}");
    workspace
        .shell(&code_blocks("docs/commands/check.md", "sh")[0])
        .exits(0)
        .says("**guard: Passed");
    workspace.shell(&code_blocks("docs/commands/lint.md", "sh")[0]).exits(0).says("2 modules");
    workspace.write("main.tf", "provider \"aws\" {}\nresource \"aws_s3_bucket\" \"a\" {}\n");
    workspace.shell(&code_blocks("docs/commands/protect.md", "sh")[0]).exits(0);
    assert!(read(workspace.path("guards.tf")).contains("guard_plan"));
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
    let database = read(repository("examples/demo/database/main.tf"));
    workspace.write("database/main.tf", database).commit("database");
    let source = format!("git::file://{}", workspace.path("database").display());
    workspace.copy("examples/demo/estate").edit("main.tf", "../database", &source).init().apply();
    agreeing(&workspace, &format!("{}\n{}", steps[0].lines().last().unwrap(), steps[1]))
        .says("1 added, 0 changed, 0 destroyed");

    workspace
        .write(".gitignore", ".terraform\n*.tfstate*\ndatabase\n")
        .commit("")
        .shell("git branch origin/main")
        .exits(0);

    let plan = workspace.edit("main.tf", "false", "true").run(&["plan", "-no-color"]).exits(1);
    let shown = &code_blocks("README.md", "text")[0];
    for line in undated(shown).lines() {
        assert!(undated(&plan.stderr).contains(line), "no {line:?} in:\n{}", plan.stderr);
    }
    let approval = workspace.plan().paste("[[approval]]");
    workspace.write(".guard.toml", read(workspace.path(".guard.toml")) + &approval);
    workspace.plan().is_silent();
    for step in &steps[2..5] {
        workspace.shell(step).exits(0).says("Approved until");
    }
}

#[test]
fn adopting() {
    let page = "docs/guides/adopting.md";
    let (workspace, steps) = (estate(), code_blocks(page, "sh"));
    agreeing(&workspace, &steps[0]).says("1 added, 0 changed, 0 destroyed");
    workspace.edit("main.tf", "\"bob\", ", "").plan().fails().says("Rule: index_shift");
    workspace.write("warn.tf", &code_blocks(page, "terraform")[0]);
    workspace.plan().passes().says("Rule: index_shift");
    std::fs::remove_file(workspace.path("warn.tf")).unwrap();
    workspace.edit("main.tf", "\"carol\"", "\"bob\", \"carol\"");
    agreeing(&workspace, &steps[1]).says("Success");

    workspace.guard(&["install", "--source=example.com/acme/guard"]).exits(0);
    agreeing(workspace.edit("guards.tf", "terraform.local/local", "example.com/acme"), &steps[2])
        .says("No changes");
    agreeing(&workspace, &steps[3]).says("1 destroyed");
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn retiring_guard_instances() {
    let (workspace, steps) = (estate(), code_blocks("docs/guides/adopting.md", "sh"));
    agreeing(&workspace, &steps[0].replace("--write", "--write --no-config"));
    agreeing(&workspace, &steps[0]).says("1 added, 0 changed, 0 destroyed");
    workspace
        .edit("guards.tf", "  address ", "  mode = \"silent\"\n  address ")
        .apply()
        .is_silent();
    let block = regex::Regex::new(r#"(?ms)^resource "guard_instances".*?^}\n"#).unwrap();
    workspace.write("guards.tf", &*block.replace_all(&read(workspace.path("guards.tf")), ""));
    agreeing(&workspace, "terraform apply").says("guard_instances.user").says("1 destroyed");
    let replaced = workspace.plan_with(&["-replace=terraform_data.user[0]"], &[]);
    replaced.is_refused_by(&["stateful_destroy"]);
}

#[test]
fn module_authors() {
    let code = code_blocks("docs/guides/module-authors.md", "terraform");
    let example = ["main.tf", "keys.tftest.hcl"]
        .map(|file| read(repository(&format!("examples/guarded-module/team_buckets/{file}"))));
    assert!(example[0].contains(&code[0]) && example[1].contains(&code[3]));
    let workspace = Workspace::new().since(8);
    workspace.write("teams/main.tf", &example[0]).write("teams/check.tf", &code[1]);
    let workspace = workspace.start("module \"m\" {\nsource = \"./teams\"\nteams = [\"al\", \"bob\"]\nretention_days = { al = 1, bob = 2 }\n}\n");
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
    workspace.edit("main.tf", ", bob = 2", "").plan().passes().says("Some teams");
    workspace.edit("main.tf", ", \"bob\"", "").plan().is_refused_by(&["destroy"]);
    workspace.write("guard.tf", &code[2]);
    workspace.plan().is_silent().changes(&["delete module.m.terraform_data.bucket[\"bob\"]"]);
    let silent = r#"provider "guard" { mode = "silent" }"#;
    assert!(read(repository("docs/guides/platforms.md")).contains(silent));
    workspace.write("guard.tf", silent).plan_with(&["-destroy"], &[]).is_silent();
}

#[test]
fn the_gitlab_job() {
    let job = &code_blocks("docs/guides/ci.md", "yaml")[1];
    let steps: Vec<&str> = job.lines().filter_map(|line| line.strip_prefix("    - ")).collect();
    let workspace = estate();
    workspace.edit("main.tf", "\"bob\", ", "");
    workspace.shell(&steps.join("\n")).exits(1).says("index_shift");
    assert!(read(workspace.path("guard.md")).contains("index_shift"));
}
