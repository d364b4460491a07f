//! `instances` against the state of a real apply.

use crate::support::{GUARD, Ran, Workspace};

/// Applies, and compares the two lists with their order. `flags` are spelled as guard takes them.
#[track_caller]
fn agrees(workspace: &Workspace, flags: &[&str], environment: &[(&str, &str)]) -> String {
    let run = |program: &str, arguments: &[&str], flags: &[&str]| {
        let mut command = workspace.program(program);
        Ran::from(command.args(arguments).args(flags).envs(environment.iter().copied())).exits(0)
    };
    run(workspace.cli(), &["init", "-no-color"], &[]);
    let listed = run(GUARD, &["instances"], flags);
    run(workspace.cli(), &["apply", "-auto-approve", "-no-color"], flags);
    assert_eq!(listed.stderr, "");
    assert_eq!(listed.stdout, run(workspace.cli(), &["state", "list"], &[]).stdout);
    listed.stdout
}

fn keyed_by(name: &str, keys: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n  for_each = toset({keys})\n}}\n")
}

#[test]
fn variables_come_from_the_same_sources_in_the_same_order() {
    // Each source sets its own variable and all later ones, so each wins exactly once.
    let names = ["default", "env", "plain", "json", "auto_a", "auto_b", "flag_1", "file", "flag_2"];
    let from = |first: usize, form: fn(&str, &str) -> String| -> Vec<String> {
        names[first..].iter().map(|name| form(name, names[first])).collect()
    };
    let native = |first| from(first, |name, value| format!("{name} = \"{value}\"\n")).concat();
    let json = |first| {
        format!("{{{}}}", from(first, |name, value| format!("\"{name}\": \"{value}\"")).join(","))
    };
    let mut main =
        from(0, |name, value| format!("variable \"{name}\" {{ default = \"{value}\" }}\n"))
            .concat();
    main += &names.map(|name| keyed_by(name, &format!("[var.{name}]"))).concat();
    main += "variable \"untyped\" {}\nvariable \"any\" { type = any }\n";
    main += "variable \"list\" { type = list(string) }\nvariable \"text\" { type = string }\n";
    main += &keyed_by("typed", "concat([var.untyped, var.text], var.any, var.list)");
    main += &keyed_by("workspace", "[terraform.workspace]");

    let workspace = Workspace::empty();
    workspace
        .write("main.tf", main)
        .write("terraform.tfvars", native(2))
        .write("terraform.tfvars.json", json(3))
        .write("a.auto.tfvars.json", json(4))
        .write("b.auto.tfvars", native(5))
        .write("named.tfvars", native(7))
        .write("unnamed.tfvars", native(0));
    workspace.run(&["workspace", "new", "staging"]).exits(0);

    let variables = names.map(|name| format!("TF_VAR_{name}"));
    let mut environment: Vec<_> = variables[1..].iter().map(|name| (&**name, "env")).collect();
    environment.extend([("TF_VAR_list", "[1, true]"), ("TF_VAR_any", "[0]")]);
    let flags = from(6, |name, value| format!("--var={name}={value}"));
    let mut flags: Vec<&str> = flags.iter().map(String::as_str).collect();
    flags.extend(["--var-file=named.tfvars", "--var=flag_2=flag_2", "--var=any=[\"x\"]"]);
    flags.extend(["--var=untyped=[\"y\"]", "--var=text=a=b"]);

    let listed = agrees(&workspace, &flags, &environment);
    for name in names {
        assert!(listed.contains(&format!(".{name}[\"{name}\"]")), "{listed}");
    }
    assert!(listed.contains("staging"));
}

#[test]
fn the_same_files_are_chosen_and_merged() {
    let workspace = Workspace::empty();
    let main = r#"
        variable "size" { default = 1 }
        locals {
          kept     = "kept"
          replaced = "old"
        }
        resource "terraform_data" "sized" { count = var.size }
        resource "terraform_data" "late" { count = 1 }
        module "swapped" { source = "./missing" }"#;
    let overrides = r#"
        variable "size" { default = 11 }
        locals { replaced = "new" }
        module "swapped" { source = "./child" }"#;
    workspace
        .write("main.tf", main)
        .write("locals.tf", keyed_by("locals", "[local.kept, local.replaced]"))
        .write("override.tf", overrides)
        .write("a_override.tf", r#"resource "terraform_data" "late" { count = 2 }"#)
        .write("z_override.tf.json", r#"{"resource": {"terraform_data": {"late": {"count": 3}}}}"#)
        .write("child/main.tf", keyed_by("inner", "[path.module]"))
        .write("either.tf", keyed_by("either", r#"["terraform"]"#))
        .write("either.tofu", keyed_by("either", r#"["tofu"]"#))
        .write("folder.tf/readme", "");
    for ignored in [".hidden.tf", "main.tf~", "#main.tf#", "main.tf.bak"] {
        workspace.write(ignored, "not code {");
    }
    workspace.init().apply();
    let listed = workspace.guard(&["instances", "--cli", workspace.cli()]).exits(0).stdout;
    assert_eq!(listed, workspace.run(&["state", "list"]).stdout);
    assert_eq!(listed.contains("tofu"), workspace.cli().ends_with("tofu"));
}

#[test]
fn code_written_as_json_gives_the_same_instances() {
    let main = r#"{
      "//": "A comment.",
      "variable": {
        "ports": {"type": "map(number)", "default": {"http": "80", "${literal}": 1}}
      },
      "locals": [
        {"names": ["a", "${upper(\"b\")}", "$${c}", "%{if true}d%{endif}"]},
        {"size": "${length(local.names)}"}
      ],
      "resource": [
        {"terraform_data": {
          "counted": {"//": "Another.", "count": "${local.size - 2}"},
          "spelled": {"count": "2"}
        }},
        {"terraform_data": {
          "named": [{"for_each": "${toset(local.names)}"}],
          "mapped": {"for_each": {"${local.names[0]}-key": null, "//": 1}},
          "typed": {"for_each": "${{for name, port in var.ports : \"${name}:${port + 1}\" => 0}}"}
        }}
      ],
      "module": {"child": {"source": "./child", "count": 1, "keys": "${local.names}"}}
    }"#;
    let child = "variable \"keys\" {}\n".to_owned() + &keyed_by("inner", "var.keys");
    let workspace = Workspace::empty();
    workspace.write("main.tf.json", main).write("child/main.tf", child);
    assert!(agrees(&workspace, &[], &[]).contains("typed[\"http:81\"]"));
}

#[test]
fn nested_and_downloaded_modules_are_found_where_init_left_them() {
    for environment in [&[][..], &[("TF_DATA_DIR", "../data"), ("TF_WORKSPACE", "default")]] {
        let workspace = Workspace::empty();
        let leaf = "variable \"keys\" {}\n".to_owned() + &keyed_by("leaf", "var.keys");
        let part =
            "module \"leaf\" {\n source = \"../leaf\"\n keys = [file(\"${path.module}/key\")]\n}";
        workspace
            .write("../origin/leaf/main.tf", &leaf)
            .write("../origin/part/main.tf", part)
            .write("../origin/part/key", "from-a-file")
            .commit("../origin");
        let origin = workspace.path("../origin").canonicalize().unwrap();
        let remote = format!("source = \"git::file://{}//part\"", origin.display());
        let main = format!(
            r#"
            resource "terraform_data" "z" {{}}
            module "a" {{
              source = "./wrapper"
              count  = 2
            }}
            module "b" {{ {remote} }}
            module "c" {{
              source   = "../shared"
              for_each = {{ "x y" = ["B", "a"], w = [] }}
              keys     = each.value
            }}"#
        );
        workspace
            .write("main.tf", main)
            .write("wrapper/main.tf", format!("module \"b\" {{ {remote} }}"))
            .write("../shared/main.tf", &leaf);
        workspace.guard(&["instances"]).exits(0).says("module.a.module.b").says("terraform init");
        assert_eq!(agrees(&workspace, &[], environment).matches("from-a-file").count(), 3);

        workspace.edit("main.tf", "//part", "//part?ref=v2");
        let mut stale = workspace.program(GUARD);
        Ran::from(stale.arg("instances").envs(environment.iter().copied()))
            .exits(0)
            .says("module.b declares is not listed: it was downloaded from another source");
    }
}

#[test]
fn a_bad_value_counts_only_where_it_is_used() {
    let workspace = Workspace::empty();
    workspace
        .write("main.tf", "variable \"key\" {}\n".to_owned() + &keyed_by("keyed", "[var.key]"))
        .write("terraform.tfvars", "key = over.ruled\nundeclared = some.thing\n")
        .write("a.auto.tfvars", "key = \"good\"");
    workspace.run(&["apply", "-auto-approve", "-no-color"]).exits(0);
    let listed = workspace
        .guard(&["instances"])
        .exits(0)
        .says("warning: terraform.tfvars sets \"undeclared\"");
    assert_eq!(listed.stdout, workspace.run(&["state", "list"]).stdout);
}

#[test]
fn a_default_is_converted_by_each_type_that_its_variable_has() {
    let main = r#"
        variable "sorted" {
          type    = set(string)
          default = ["web", "api", "web"]
        }
        variable "twice" {
          type    = set(string)
          default = []
        }
        variable "filled" {
          type    = object({ a = optional(string, "first") })
          default = {}
        }
        variable "passed" { type = object({ a = optional(string, "first") }) }
    "#;
    let overrides = r#"
        variable "sorted" { type = list(string) }
        variable "twice" { default = ["z", 1, "z"] }
        variable "filled" { type = object({ a = optional(string, "second"), b = optional(string, "new") }) }
        variable "passed" { type = object({ a = string, b = optional(string, "new"), c = string }) }
    "#;
    let keys = "[jsonencode([var.sorted, var.twice, var.filled, var.passed])]";
    let workspace = Workspace::empty();
    workspace
        .write("main.tf", main.to_owned() + &keyed_by("all", keys))
        .write("a_override.tf", overrides)
        .write("b_override.tf", r#"variable "twice" { type = list(string) }"#)
        .write("terraform.tfvars", "passed = { c = 1 }");
    assert!(agrees(&workspace, &[], &[]).contains(r#"[\"api\",\"web\"]"#));
}

#[test]
fn an_escape_block_sets_arguments() {
    let main = r#"
        resource "terraform_data" "escaped" {
          _ { input = "argument" }
        }
        module "native" {
          source = "./child"
          _ { key = terraform_data.escaped.input }
        }
        module "overridden" {
          source = "./child"
          _ { key = "old" }
        }"#;
    let workspace = Workspace::empty();
    workspace
        .write("main.tf", main)
        .write(
            "more.tf.json",
            r#"{"module": {"json": {"source": "./child", "_": {"key": "json"}}}}"#,
        )
        .write("override.tf", r#"module "overridden" { key = "new" }"#)
        .write(
            "child/main.tf",
            "variable \"key\" { default = \"\" }\n".to_owned() + &keyed_by("inner", "[var.key]"),
        );
    assert!(agrees(&workspace, &[], &[]).contains("[\"argument\"]"));
}

#[test]
fn a_source_comes_from_variables_which_differ_between_calls() {
    let workspace = Workspace::new();
    let is_tofu = workspace.cli().ends_with("tofu");
    let workspace = if is_tofu { workspace } else { workspace.since(15) };
    let variable =
        format!("variable \"kind\" {{ {} }}\n", if is_tofu { "" } else { "const = true" });
    let main = r#"
        module "given" {
          source = "./chooser"
          kind   = var.kind
        }
        module "fixed" {
          source = "./chooser"
          kind   = "B"
          count  = 2
        }"#;
    let chooser = r#"
        locals { folders = { chosen = "../${lower(var.kind)}" } }
        module "chosen" { source = local.folders["chosen"] }"#;
    let named = r#"resource "terraform_data" "named" { input = { name = "orders" } }"#;
    workspace
        .write("main.tf", variable.clone() + main)
        .write("chooser/main.tf", variable + chooser)
        .write("a/main.tf", keyed_by("a", "[path.module]") + named)
        .write("b/main.tf", keyed_by("b", "[path.module]"));
    workspace
        .guard(&["instances"])
        .exits(0)
        .says("its source rests on a value that is not at hand");
    workspace.write("terraform.tfvars", "kind = \"A\"");
    assert!(agrees(&workspace, &[], &[]).contains("module.given.module.chosen.terraform_data.a"));
}

mod tools {
    use super::*;

    #[test]
    fn convert_and_the_type_of_an_output_convert_alike() {
        let keys = r#"[jsonencode([
        module.child.typed,
        try(convert(["b", "a", "b"], set(string)), "fallback"),
        try(convert("x", number), "fallback"),
        convert({ b = 1, c = 2 }, object({ a = optional(string, "x"), b = string })),
        core::convert([1, "a"], list(any)),
        issensitive(convert([sensitive("a")], list(string))),
    ])]"#;
        let child = r#"
        output "typed" {
          type  = object({ a = optional(string, "x"), b = set(string) })
          value = { b = [2, 1], c = 1 }
        }"#;
        let workspace = Workspace::empty().since(15);
        workspace
            .write(
                "main.tf",
                "module \"child\" { source = \"./child\" }\n".to_owned() + &keyed_by("all", keys),
            )
            .write("child/main.tf", child);
        assert_eq!(agrees(&workspace, &[], &[]).matches("fallback").count(), 1);
    }

    #[test]
    fn enabled_counts_in_json_and_not_in_an_override() {
        let block = |header: &str, enabled: bool| {
            format!("{header}\n lifecycle {{ enabled = {enabled} }}\n}}\n")
        };
        let resource = |name: &str, enabled| {
            block(&format!("resource \"terraform_data\" \"{name}\" {{"), enabled)
        };
        let call = |enabled| block("module \"on\" {\n source = \"./child\"", enabled);
        let plain = "resource \"terraform_data\" \"plain\" {}\n".to_owned();
        let json = r#"{"module": {"off": {"source": "./child", "lifecycle": {"enabled": false}}}}"#;
        let workspace = Workspace::empty().on_opentofu();
        workspace
            .write(
                "main.tf",
                [resource("on", true), resource("off", false), call(true), plain.clone()].concat(),
            )
            .write(
                "override.tf",
                [
                    resource("on", false),
                    resource("off", true),
                    call(false),
                    resource("plain", false),
                ]
                .concat(),
            )
            .write("more.tf.json", json)
            .write("child/main.tf", plain);
        assert_eq!(agrees(&workspace, &[], &[]).lines().count(), 3);
    }
}
