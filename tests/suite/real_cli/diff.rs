//! `diff` beside the real plan.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::estate::Team;
use super::fleet::{FLEET, Fleet, moved};
use crate::support::{Ran, Workspace};

fn bare_workspace() -> Workspace {
    let workspace = Workspace::empty();
    workspace.use_only_mirrors(&[workspace.home()]);
    workspace.write(".gitignore", ".terraform*\n*.tfstate*\ntfplan\n");
    workspace
}

fn diff(workspace: &Workspace, flags: &[&str]) -> Ran {
    workspace.guard(
        &[&["diff", "--base=HEAD", "--format=json", "--cli", workspace.cli()], flags].concat(),
    )
}

/// Each pair with its rule.
fn verdicts(ran: &Ran) -> BTreeSet<String> {
    let report = ran.json();
    let of_finding = |finding: &serde_json::Value| -> Vec<String> {
        let pairs = finding["matches"].as_array().unwrap().iter();
        let head = format!("{} {}", finding["severity"], finding["rule"]);
        let pairs: Vec<String> =
            pairs.map(|pair| format!("{head} {} {}", pair["from"], pair["to"])).collect();
        if pairs.is_empty() { vec![format!("{head} {}", finding["address"])] } else { pairs }
    };
    report["findings"].as_array().unwrap().iter().flat_map(of_finding).collect()
}

#[test]
fn it_agrees_with_check_on_random_edits_and_its_blocks_plan_clean() {
    let (workspace, mut rng) = (bare_workspace(), Rng::with_seed(10));
    let before: Vec<Team> = (0..48).map(|number| Team::random(number, &mut rng)).collect();
    before.iter().for_each(|team| team.write(&workspace));
    workspace.commit("").init().apply();
    let after: Vec<Team> = before.iter().map(|team| team.edited(&mut rng)).collect();
    after.iter().for_each(|team| team.write(&workspace));

    workspace.init().plan().passes();
    let checked = verdicts(
        &workspace.guard(&["check", "tfplan", "--format=json", "--cli", workspace.cli()]).exits(1),
    );
    let predicted = verdicts(&diff(&workspace, &[]).exits(1));
    assert_eq!(
        Vec::from_iter(checked.symmetric_difference(&predicted)),
        Vec::<&String>::new(),
        "{predicted:#?}"
    );
    for rule in ["index_shift", "unmoved_rename"] {
        assert!(
            checked.iter().filter(|verdict| verdict.contains(rule)).count() > 10,
            "{checked:#?}"
        );
    }

    // With the lists as they were, only new addresses are left.
    for (old, new) in before.iter().zip(&after) {
        Team { names: old.names.clone(), ..new.clone() }.write(&workspace);
    }
    diff(&workspace, &["--moved=moved.tf"]).exits(1);
    assert!(diff(&workspace, &["--refactor"]).exits(0).each("rule").is_empty());
    workspace.plan().is_silent().changes(&[]);
}

/// `diff` destroys what Terraform destroys, whatever the `moved` blocks are.
#[test]
fn moves_apply_as_terraform_applies_them() {
    let resource = |label: &str, repeat: &str| {
        format!("resource \"terraform_data\" \"{label}\" {{\n{repeat}\n}}\n")
    };
    let call = |label: &str, repeat: &str| {
        format!("module \"{label}\" {{\nsource = \"./child\"\n{repeat}\n}}\n")
    };
    let (one, two, keyed) = ("count = 1", "count = 2", r#"for_each = toset(["0"])"#);
    let between = |from: &str, to: &str| {
        moved(&format!("terraform_data.{from}"), &format!("terraform_data.{to}"))
    };
    let cases = [
        (resource("a", ""), resource("a", two)),
        (resource("b", two), resource("b", "")),
        (resource("c", one), resource("c", keyed)),
        (resource("d", ""), resource("d", keyed)),
        (resource("e", two), resource("e3", two) + &between("e2", "e3") + &between("e", "e2")),
        (resource("f", ""), resource("f2", one) + &between("f", "f2")),
        (resource("g", two), resource("g", keyed) + &between("g[1]", "g[\"0\"]")),
        (resource("h", "") + &resource("h2", ""), resource("h2", "") + &between("h", "h2")),
        (resource("n", keyed) + &resource("n2", one), resource("n2", keyed) + &between("n", "n2")),
        (
            call("o", "") + "module \"o2\" { source = \"./other\" }\n",
            call("o2", "") + &moved("module.o", "module.o2"),
        ),
        (call("i", ""), call("i", one)),
        (call("j", two), call("j2", two) + &moved("module.j", "module.j2")),
        (call("k", ""), call("k", keyed) + &moved("module.k", "module.k[\"0\"]")),
        (
            resource("l", ""),
            call("l", keyed) + &moved("terraform_data.l", "module.l.terraform_data.new"),
        ),
        (
            resource("m", ""),
            call("m", keyed) + &moved("terraform_data.m", "module.m[\"0\"].terraform_data.old"),
        ),
    ];
    let workspace = bare_workspace();
    workspace.write("child/main.tf", resource("old", ""));
    workspace.write("other/main.tf", resource("other", ""));
    let workspace = workspace.start(cases.iter().map(|case| case.0.as_str()).collect::<String>());
    workspace.commit("").write("child/main.tf", resource("new", "") + &between("old", "new"));
    workspace.write("main.tf", cases.iter().map(|case| case.1.as_str()).collect::<String>());

    let changes = workspace.init().plan().passes().changes;
    let destroyed = changes.iter().filter_map(|change| change.strip_prefix("delete "));
    let allowed: Vec<String> = destroyed.map(|address| format!("--allow={address}")).collect();
    let flags: Vec<&str> = allowed.iter().map(String::as_str).chain(["--max-destroy=0"]).collect();
    // A destroy that only `diff` sees is over the limit, and one that it misses is an unused approval.
    let rules = diff(&workspace, &flags).each("rule");
    assert!(
        allowed.len() > 5
            && !rules.iter().any(|rule| ["mass_destroy", "unused_approval"].contains(&&**rule)),
        "{allowed:?} {rules:?}"
    );
    diff(&workspace, &flags[1..]).says("limit is 0");
}

#[test]
fn a_rename_under_unknown_keys_gets_a_block_that_serves_any_caller() {
    let module = |block| {
        Fleet { block, ..FLEET.of("var.names") }.resource()
            + "variable \"names\" { default = [] }\n"
    };
    let workspace = bare_workspace();
    workspace.write("team/main.tf", module("b"));
    let workspace =
        workspace.start("module \"team\" {\nsource = \"./team\"\nnames = [\"x\", \"y\"]\n}\n");
    workspace.commit("").write("team/main.tf", module("c"));
    assert_eq!(
        diff(&workspace, &["team", "--moved=team/moved.tf"]).exits(1).each("rule"),
        ["unmoved_rename"]
    );
    workspace.plan().is_silent().changes(&[]);
    assert!(diff(&workspace, &["team"]).exits(0).each("rule").is_empty());
}

#[cfg(unix)]
#[test]
fn its_script_covers_a_rename_but_no_shift() {
    let workspace = bare_workspace().start(FLEET.resource());
    workspace.commit("").write("main.tf", FLEET.of(r#"["alice", "carol"]"#).resource());
    diff(&workspace, &["--state-mv=fix.sh"]).exits(1).says("must compare ids");
    assert!(!workspace.path("fix.sh").exists());

    workspace.write("main.tf", FLEET.keyed_by(r#"toset(["alice", "bob", "carol"])"#).resource());
    diff(&workspace, &["--state-mv=fix.sh"]).exits(1);
    workspace.shell("./fix.sh").exits(0);
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn a_skipped_move_into_a_block_that_holds_objects_gets_blocks_that_work() {
    let keyed = |block, items| Fleet { block, ..FLEET.keyed_by(items) }.resource();
    let (logs, media) = (r#"toset(["logs"])"#, r#"toset(["media"])"#);
    let workspace = bare_workspace().start(keyed("old", logs) + &keyed("all", media));
    workspace.commit("").write("main.tf", keyed("all", r#"toset(["logs", "media"])"#));
    workspace.write("moved.tf", moved("terraform_data.old", "terraform_data.all"));
    assert!(workspace.plan().changes.contains(&r#"delete terraform_data.old["logs"]"#.to_owned()));
    let refusal = diff(&workspace, &[]).exits(1).says("If you have written one, delete it");
    workspace.write("moved.tf", refusal.fix("add_moves")["code"].as_str().unwrap());
    workspace.plan().is_silent().changes(&[]);
}

#[test]
fn ignored_arguments_change_nothing_but_a_shorter_list_costs_the_last_object() {
    let code = |names: &str, size: u8| {
        let block = |label: &str, ignored: &str| {
            format!(
                "resource \"terraform_data\" \"{label}\" {{\ncount = length(var.u)\n\
                 input = {{ name = \"acme-${{var.u[count.index]}}\", size = {size} }}\n\
                 triggers_replace = var.u[count.index]\n\
                 lifecycle {{ ignore_changes = {ignored} }}\n}}\n"
            )
        };
        let some = "[input[\"name\"], triggers_replace]";
        format!("variable \"u\" {{ default = {names} }}\n{}{}", block("a", "all"), block("b", some))
    };
    let workspace = bare_workspace().start(code(r#"["ann", "bob", "cyd"]"#, 1));
    workspace.commit("");
    let both = |names: &str, size: u8| {
        workspace.write("main.tf", code(names, size)).plan().passes();
        let checked =
            workspace.guard(&["check", "tfplan", "--format=json", "--cli", workspace.cli()]);
        [checked, diff(&workspace, &[])]
    };
    for harmless in [both(r#"["bob", "ann", "cyd"]"#, 2), both(r#"["ann", "bob"]"#, 1)] {
        harmless.into_iter().for_each(|ran| assert!(ran.exits(0).each("rule").is_empty()));
    }
    for ran in both(r#"["bob", "cyd"]"#, 1) {
        let ran = ran.exits(1).says("acme-cyd").says("ignore_changes");
        assert!(ran.each("rule").iter().all(|rule| rule == "index_shift"), "{ran:?}");
    }
}
