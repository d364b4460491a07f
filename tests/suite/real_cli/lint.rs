//! `guard_lint`, and the fixes that the lint rules print.

use crate::lint::BAD;
use crate::support::{Outcome, REQUIRED_PROVIDERS, Workspace, code_blocks, read};

const LIST: &str = "variable \"l\" { default = [\"a\", \"b\"] }\n";

fn guarded(kind: &str, arguments: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("main.tf", format!("{LIST}{BAD}"));
    workspace
        .write("guard.tf", format!("{kind} \"guard_lint\" \"g\" {{\n{arguments}\n}}\n"))
        .init();
    workspace
}

#[test]
fn both_forms_fail_the_plan() {
    for kind in ["data", "resource"] {
        guarded(kind, "path = path.module")
            .plan()
            .is_refused_by(&["positional_count"])
            .says("main.tf:4: input = var.l[count.index]");
    }
}

#[test]
fn each_way_out() {
    let with = |more: &str| guarded("resource", &format!("path = path.module\n{more}")).plan();
    with("mode = \"warn\"").is_warned_by(&["positional_count"]);
    with("rules = { positional_count = \"warning\" }").is_warned_by(&["positional_count"]);
    with("rules = { positional_count = \"off\" }").is_silent();
    with("ignore = [\"terraform_data.a\"]").is_silent();
}

#[test]
fn a_child_module_judges_itself_and_its_outputs_hold_no_absolute_path() {
    let workspace = Workspace::new();
    let guard =
        "resource \"guard_lint\" \"g\" {\npath = abspath(path.module)\nmode = \"silent\"\n}\n";
    let outputs =
        "output \"o\" { value = [guard_lint.g.ok, guard_lint.g.message, guard_lint.g.findings] }";
    workspace.write("child/main.tf", format!("{BAD}{LIST}{REQUIRED_PROVIDERS}{guard}{outputs}"));
    let workspace = workspace
        .start("module \"m\" { source = \"./child\" }\noutput \"o\" { value = module.m.o }");
    let output = workspace.output("o");
    assert_eq!(
        (&output[0], &output[2][0]["file"], &output[2][0]["line"]),
        (&false.into(), &"child/main.tf".into(), &1.into())
    );
    assert!(!output.to_string().contains("/module/"));
    workspace.run(&["plan", "-detailed-exitcode"]).exits(0);
    workspace.edit("child/main.tf", "abspath(path.module)\nmode = \"silent\"", "path.module");
    workspace
        .plan()
        .is_refused_by(&["positional_count"])
        .says("child/main.tf:2")
        .says("terraform-provider-guard migrate --block module.m.terraform_data.a");
}

#[test]
fn bad_input_never_passes() {
    guarded("data", "path = \".\"\nrules = { nope = \"off\" }")
        .validate()
        .fails()
        .says("there is no rule \"nope\"");
    guarded("data", "path = \"nowhere\"").plan().fails().says("cannot read the module");
    guarded("resource", "path = terraform_data.a[0].id").plan().is_refused_by(&["unverifiable"]);
    let workspace = guarded("data", "path = \"other\"\nmode = \"silent\"");
    workspace.write("other/notes.txt", "").plan().fails().says("holds no .tf");
    workspace.write("other/main.tf", "\nlocals {").plan().fails().says("other/main.tf:2:9");
}

#[test]
fn the_examples() {
    let positional = |kind: &str| {
        let workspace = Workspace::new();
        workspace.copy(&format!("examples/{kind}/guard_lint")).init().apply().is_silent();
        workspace.write("bad.tf", format!("{LIST}{BAD}")).plan()
    };
    positional("resources").is_refused_by(&["positional_count"]);
    positional("data-sources").passes().says("takes its identity from a position in var.l");
}

/// The code that the last finding asks for.
fn printed(workspace: &Workspace) -> String {
    let message = workspace.guard(&["lint", "--format", "json"]).each("message").pop().unwrap();
    let code = message
        .split("\n\n")
        .filter(|paragraph| paragraph.starts_with("  ") && !paragraph.contains(".tf:"));
    code.last().unwrap().trim().to_owned()
}

fn named_command(message: &str) -> &str {
    let mut lines = message.lines().map(str::trim);
    lines.find(|line| line.starts_with("terraform-provider-guard migrate")).expect(message)
}

fn plans_clean(workspace: &Workspace) -> Outcome {
    assert!(workspace.guard(&["lint", "--format", "json"]).exits(0).each("rule").is_empty());
    workspace.plan().is_silent()
}

#[test]
fn the_named_command_migrates() {
    let inputs = r#"
        variable "l" { default = ["a", "b"] }
        variable "m" { default = { a = 1, b = 2 } }
        variable "on" { default = true }
        variable "users" {
          type    = list(object({ size = number, name = string }))
          default = [{ name = "a", size = 1 }, { name = "b", size = 1 }]
        }
        locals { n = length(var.l) }
    "#;
    let cases = [
        ("count = length(var.l)", "var.l[count.index]"),
        ("count = !var.on ? 0 : local.n", "element(concat(var.l, [\"\"]), count.index)"),
        ("count = var.on ? length(var.users) : 0", "var.users[count.index].size"),
        ("count = length(var.m)", "keys(var.m)[count.index]"),
        ("for_each = { for i, user in var.users : i => user }", "each.value.size"),
    ];
    let blocks = cases.iter().enumerate().map(|(number, (repeat, element))| {
        format!("resource \"terraform_data\" \"a{number}\" {{\n{repeat}\ninput = {element}\n}}\n")
    });
    let (workspace, root) = (Workspace::empty(), "-it's a root");
    let call = "module \"m\" {\nsource = \"../child\"\nl = [\"y\", \"x\"]\n}\n";
    workspace.write("child/main.tf", format!("{LIST}{BAD}"));
    workspace.write(
        &format!("{root}/main.tf"),
        format!("{inputs}\n{call}{}", String::from_iter(blocks)),
    );
    let in_root = |script: &str| workspace.shell(&format!("cd \"./{root}\"; {script}")).exits(0);
    in_root("terraform init; terraform apply -auto-approve");

    let messages = workspace.guard(&["lint", "--format", "json"]).each("message");
    assert_eq!(messages.len(), cases.len() + 1);
    for message in messages {
        workspace.shell(&format!("{} --write", named_command(&message))).exits(0);
    }
    workspace.guard(&["lint"]).exits(0);
    in_root("terraform plan")
        .says("0 to add, 0 to change, 0 to destroy")
        .says("has moved to module.m.terraform_data.a[\"y\"]");
}

#[test]
fn a_module_with_several_roots_is_migrated_without_moves() {
    let workspace = Workspace::empty();
    let call = "module \"m\" { source = \"../child\" }";
    workspace.write("child/main.tf", format!("{LIST}{BAD}"));
    workspace.write("dev/main.tf", call).write("prod/main.tf", call);
    let command = printed(&workspace);
    assert_eq!(
        command,
        "terraform-provider-guard migrate child --block terraform_data.a --no-moved"
    );
    workspace.shell(&format!("{command} --write")).exits(0);
    workspace.guard(&["lint"]).exits(0);
}

#[test]
fn the_printed_reference_plans() {
    let blocks = "variable \"on\" { default = false }\nresource \"terraform_data\" \"s\" { count = var.on ? 1 : 0 }\n\
                  resource \"terraform_data\" \"k\" { for_each = toset([\"a\", \"b\"]) }\n";
    let workspace = Workspace::new();
    workspace.write(".guard.toml", "rules = { unchecked_switch = \"error\" }").init();
    for reference in [
        "terraform_data.k[*]",
        "terraform_data.k[0]",
        "values(terraform_data.k)[0]",
        "terraform_data.s[0]",
    ] {
        workspace.write("main.tf", format!("{blocks}output \"o\" {{ value = {reference} }}"));
        let fix = printed(&workspace).replace("KEY", "a").replace("ATTRIBUTE", "id");
        plans_clean(workspace.edit("main.tf", reference, &fix));
    }
}

#[test]
fn each_rule_page_shows_code_that_breaks_the_rule_and_code_that_plans() {
    let workspace = Workspace::with_providers(&["random=3.9.0", "local=2.9.0"]);
    workspace
        .write(".guard.toml", "rules = { unchecked_switch = \"error\", legacy_splat = \"error\" }")
        .init();
    let index = read(crate::support::repository("docs/commands/lint.md"));
    let rules: Vec<&str> =
        index.split("](../rules/").skip(1).map(|link| link.split_once(".md").unwrap().0).collect();
    assert_eq!(rules.len(), 10);
    for rule in rules {
        let [bad, fixed] = &code_blocks(&format!("docs/rules/{rule}.md"), "terraform")[..] else {
            panic!("{rule}")
        };
        assert_eq!(
            workspace.write("main.tf", bad).guard(&["lint", "--format", "json"]).each("rule"),
            [rule]
        );
        plans_clean(workspace.write("main.tf", fixed));
    }
}
