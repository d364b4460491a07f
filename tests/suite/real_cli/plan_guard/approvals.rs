//! What a refusal prints lets that loss through, in `plan`, `check` and `diff`, and no other.

use super::super::fleet::{FLEET, Fleet, THREE};
use super::places::{each, install, keyed, sites};
use super::{HOLDS_DATA, NOTHING, applied, guarded};

#[test]
fn losses_in_each_kind_of_module_are_refused_until_the_printed_entries_are_pasted() {
    let workspace = guarded(HOLDS_DATA);
    let [lost, emptied] = ["lost", "emptied"].map(sites);
    for site in [lost, emptied].concat() {
        site.write_module(&workspace, &keyed("b")).write_call(&workspace, THREE, "");
    }
    install(&workspace).apply_unjudged();
    for (sites, names) in [(lost, r#"["alice", "carol"]"#), (emptied, "[]")] {
        for site in sites {
            site.write_call(&workspace, names, "");
        }
    }
    let emptied = each("mass_destroy", &emptied);
    workspace.write(".guard.toml", "").gets(&emptied);
    workspace.write(".guard.toml", HOLDS_DATA);
    let refusal = workspace.gets(&[each("stateful_destroy", &lost), emptied].concat());
    assert_eq!(workspace.approve_all(HOLDS_DATA, &refusal).gets_silence().changes.len(), 12);
    workspace.apply_plan().is_silent();
}

const ESTATE: &str = r#"
variable "engines" { default = { a = "one", b = "one" } }
resource "terraform_data" "db" {
  for_each         = var.engines
  input            = { name = "prod-${each.key}" }
  triggers_replace = each.value
}
"#;
const LOSS: &str = r#"stateful_destroy terraform_data.db["a"]"#;

#[test]
fn the_printed_entry_lets_that_one_loss_through() {
    let workspace = applied(HOLDS_DATA, ESTATE);
    workspace.write(".gitignore", ".terraform\n").commit("");
    let refusal = workspace.edit("main.tf", "a = \"one\"", "a = \"two\"").gets(&[LOSS]);
    let entry = refusal.paste("[[approval]]");
    let with = |entry: &str| workspace.write(".guard.toml", [HOLDS_DATA, entry].concat());
    workspace.guard(&["diff", "--base", "HEAD"]).exits(1);

    let until = entry.lines().find(|line| line.contains("until")).unwrap();
    for (old, new, cause) in
        [(until, "until = \"soon\"", "no date"), ("address", "adress", "adress")]
    {
        with(&entry.replace(old, new)).plan().fails().says(cause);
    }
    let misfits =
        entry.replace("prod-a", "staging-a") + &entry.replace(until, "until = 2020-01-01");
    with(&misfits).gets(&[LOSS]);

    let other = r#"terraform_data.db["b"]"#;
    let flag = format!("-replace={other}");
    with(&entry).gets_with(&[&flag], &[], &[format!("stateful_destroy {other}")]);
    workspace.gets_silence().changes(&[r#"replace terraform_data.db["a"]"#]);
    workspace.guard(&["diff", "--base", "HEAD"]).exits(0);
    // The saved plan keeps its verdict, whatever the files then say.
    with("").write("main.tf", "").write("guard.tf", "").apply_plan().is_silent();
}

#[test]
fn the_other_settings_hold_as_they_do_for_check() {
    let workspace = applied(HOLDS_DATA, ESTATE);
    let refusal = workspace.edit("main.tf", "a = \"one\"", "a = \"two\"").plan().fails().text();
    let fingerprint = refusal.rsplit("Fingerprint: ").next().unwrap().trim();
    let approve = format!("approve = ['{fingerprint}', 'a700000000000000']");
    for (setting, expected) in [
        (approve.as_str(), &["warning unused_approval"][..]),
        ("ignore = ['terraform_data.db']", NOTHING),
        ("[rules]\nstateful_destroy = 'warning'", &["warning stateful_destroy"]),
        (r#"allow = ['terraform_data.db["a"]']"#, NOTHING),
    ] {
        workspace.write(".guard.toml", [HOLDS_DATA, setting].concat()).gets(expected).passes();
    }
    workspace.write(".guard.toml", HOLDS_DATA).edit("guard.tf", "{}", "{ mode = \"warn\" }");
    workspace.plan().is_warned_by(&["stateful_destroy"]);
}

#[test]
fn an_approval_lets_that_change_through_and_no_other() {
    let code = |counted: &str, keyed: &str| {
        FLEET.of(counted).resource()
            + &Fleet { block: "k", ..FLEET.keyed_by(&format!("toset({keyed})")) }.resource()
    };
    let workspace = applied(HOLDS_DATA, &code(r#"["al", "bo", "cy"]"#, r#"["di", "ed"]"#));
    let with = |counted, keyed| workspace.write("main.tf", code(counted, keyed));
    let both = ["index_shift terraform_data.b", "stateful_destroy terraform_data.k"];

    workspace.approve_all(HOLDS_DATA, &with(r#"["al", "cy"]"#, r#"["di"]"#).gets(&both));
    // This shift moves only the two that are approved, so "al" is what is left to refuse.
    with(r#"["bo", "cy"]"#, r#"["ed"]"#).gets(&["stateful_destroy terraform_data.b[0]", both[1]]);
    with(r#"["al", "cy"]"#, r#"["di"]"#).gets_silence();
    workspace.apply_plan().is_silent();
    with(r#"["cy"]"#, "[]").gets(&both);
}

#[test]
fn a_vanished_object_is_refused_until_it_is_restored_or_approved() {
    let protect = "protect = ['local_file']\n";
    let file = |name: &str| {
        format!(
            "resource \"local_file\" \"{name}\" {{\nfilename = \"orders\"\ncontent = \"x\"\n}}\n"
        )
    };
    let workspace = crate::support::Workspace::with_providers(&["local=2.9.0"]);
    workspace.write("guard.tf", super::BLOCK).write(".guard.toml", protect);
    workspace.write("main.tf", file("a")).init().apply_unjudged();
    let moved = "moved {\nfrom = local_file.a\nto = local_file.b\n}\n";
    std::fs::remove_file(workspace.write("main.tf", file("b") + moved).path("orders")).unwrap();
    let refusal = workspace.gets(&["vanished_object local_file.b"]);
    workspace.write("orders", "x").plan().is_silent();
    std::fs::remove_file(workspace.path("orders")).unwrap();
    workspace.approve_all(protect, &refusal).plan().is_silent();
    workspace.apply_plan().is_silent();
}

#[test]
fn a_loss_is_only_a_warning_in_a_disposable_workspace() {
    let workspace = applied(&format!("{HOLDS_DATA}\ndisposable = ['pr-*']"), ESTATE);
    workspace.run(&["workspace", "new", "pr-7"]).exits(0);
    workspace.apply_unjudged().edit("main.tf", "a = \"one\"", "a = \"two\"");
    workspace.plan().is_warned_by(&["stateful_destroy"]).says("is disposable");
    let run = |words: &[&str]| workspace.guard(&[&["run", "--", workspace.cli()], words].concat());
    run(&["apply", "tfplan"]).exits(1).says("stateful_destroy");
    workspace.plan_with(&["-state=terraform.tfstate"], &[]).is_refused_by(&["stateful_destroy"]);
    workspace.plan_with(&[], &[("TF_WORKSPACE", "default")]).is_refused_by(&["stateful_destroy"]);
    run(&["destroy", "-auto-approve"]).exits(0).says("is disposable");
}
