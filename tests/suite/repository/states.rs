//! Outputs that other roots read.

use super::{all, verdicts};
use crate::support::Workspace;

const ZONE: &str =
    "output \"zone\" { value = \"eu-west-1a\" }\noutput \"other\" { value = \"eu-west-1a\" }\n";
const READ: &str = "data.terraform_remote_state.up.outputs";
const LOST: [&str; 1] = ["stateful_destroy app"];

fn backend(ty: &str, body: &str) -> String {
    format!("terraform {{\nbackend \"{ty}\" {{\n{body}\n}}\n}}\n")
}

fn remote(ty: &str, config: &str, more: &str) -> String {
    format!(
        "data \"terraform_remote_state\" \"up\" {{\nbackend = \"{ty}\"\nconfig = {{\n{config}\n}}\n{more}\n}}\n"
    )
}

fn reading(root: &str, more: &str) -> String {
    backend("local", "")
        + &remote("local", &format!("path = \"../{root}/terraform.tfstate\""), more)
}

fn volume(zone: &str) -> String {
    format!("resource \"aws_ebs_volume\" \"data\" {{ availability_zone = {zone} }}\n")
}

fn pair(network: &str, app: &str) -> Workspace {
    let workspace = Workspace::empty();
    workspace.write("network/main.tf", network).write("app/main.tf", app).commit("");
    workspace
}

fn rezone(workspace: &Workspace) -> &Workspace {
    let code = crate::support::read(workspace.path("network/main.tf"));
    workspace.write("network/main.tf", code.replace("west-1a", "west-1b"))
}

#[test]
fn the_message_names_the_output_the_reader_and_the_object() {
    let app = reading("network", "") + &volume(&format!("{READ}.zone"));
    let workspace = pair(&(backend("local", "") + ZONE), &app);
    insta::assert_snapshot!(crate::support::undated(&all(rezone(&workspace), &[]).exits(1).stdout));
    assert_eq!(all(&workspace, &["--list"]).stdout, "app\nnetwork\n");
}

#[test]
fn a_reader_names_the_state_in_full() {
    let (s3, azure) = (
        "bucket = \"b\"\nkey = \"k\"",
        "storage_account_name = \"a\"\ncontainer_name = \"c\"\nkey = \"k\"",
    );
    for (ty, written, read, more, is_same) in [
        ("s3", s3, "bucket = local.b\nkey = \"k\"\nregion = \"r\"", "", true),
        ("s3", s3, "bucket = \"b\"\nkey = \"other\"", "", false),
        ("s3", s3, s3, "workspace = \"prod\"", false),
        ("s3", "key = \"k\"", "key = \"k\"", "", false),
        ("gcs", "bucket = \"b\"\nprefix = \"p/\"", "bucket = \"b\"\nprefix = \"p\"", "", true),
        ("azurerm", azure, azure, "", true),
        ("consul", "path = \"p\"", "path = \"p\"", "", true),
        (
            "remote",
            "organization = \"o\"\nworkspaces { name = \"n\" }",
            "organization = \"o\"\nworkspaces = { name = \"n\" }",
            "",
            true,
        ),
    ] {
        let app = [backend("local", ""), remote(ty, read, more), volume(&format!("{READ}.zone"))];
        let workspace =
            pair(&(backend(ty, written) + ZONE), &(app.concat() + "locals { b = \"b\" }"));
        assert_eq!(
            verdicts(rezone(&workspace), &[], is_same.into()),
            LOST[..is_same.into()],
            "{ty} {read}"
        );
    }
}

#[test]
fn an_environment_reads_its_own() {
    let network =
        backend("local", "") + "variable \"zone\" {}\noutput \"zone\" { value = var.zone }";
    let app = reading("network", "workspace = var.env")
        + "variable \"env\" {}\n"
        + &volume(&format!("{READ}.zone"));
    let s3 = |code: String| code.replace("\"local\"", "\"s3\"");
    let place = "bucket = \"b\"\nkey = \"k\"";
    let app = s3(app).replace("path = \"../network/terraform.tfstate\"", place);
    let workspace = pair(&network.replace("\"local\" {", &format!("\"s3\" {{\n{place}")), &app);
    for name in ["prod", "test"] {
        workspace.write(&format!("network/{name}.tfvars"), "zone = \"a\"");
        workspace.write(&format!("app/{name}.tfvars"), format!("env = \"{name}\""));
    }
    workspace.commit("").write("network/test.tfvars", "zone = \"b\"");
    assert_eq!(verdicts(&workspace, &[], 1), ["stateful_destroy app test"]);
}

#[test]
fn a_chain_through_a_module_and_a_cycle_are_followed() {
    let echo = format!("output \"echo\" {{ value = \"${{{READ}.zone}}${{{READ}.echo}}\" }}\n");
    let workspace = pair(
        &(reading("middle", "") + ZONE + &echo),
        &(reading("middle", "") + &volume(&format!("{READ}.zone"))),
    );
    let outputs = format!("output \"all\" {{ value = {READ} }}");
    workspace.write(
        "lookup/main.tf",
        remote("local", "path = \"../network/terraform.tfstate\"", "") + &outputs,
    );
    let middle = "module \"m\" { source = \"../lookup\" }\noutput \"zone\" { value = module.m.all.zone }\noutput \"echo\" { value = module.m.all.echo }";
    workspace.write("middle/main.tf", backend("local", "") + middle).commit("");
    assert_eq!(verdicts(rezone(&workspace), &[], 1), LOST);
}

#[test]
fn an_id_changes_with_its_object_and_not_with_its_address() {
    let network = backend("local", "")
        + "resource \"aws_subnet\" \"a\" { availability_zone = \"eu-west-1a\" }\noutput \"id\" { value = aws_subnet.a.id }\n";
    let workspace = pair(&network, &(reading("network", "") + &volume(&format!("{READ}.id"))));
    all(rezone(&workspace), &[]).exits(1).says("(id of new aws_subnet.a)");
    let renamed = network.replace("\"a\"", "\"b\"").replace(".a.", ".b.");
    workspace
        .write("network/main.tf", renamed + "moved {\nfrom = aws_subnet.a\nto = aws_subnet.b\n}");
    assert_eq!(verdicts(&workspace, &[], 0), [""; 0]);
    workspace.write("network/main.tf", network.replace("aws_subnet.a.id", "\"subnet-1\""));
    all(&workspace, &[]).exits(0);
}

#[test]
fn an_output_that_goes_takes_its_default_or_is_missed() {
    for (defaults, code, expected) in
        [("", 0, "unverifiable app"), ("defaults = { zone = \"z\" }", 1, LOST[0])]
    {
        let app = reading("network", defaults) + &volume(&format!("{READ}.zone"));
        let workspace = pair(&(backend("local", "") + ZONE), &app);
        workspace.edit("network/main.tf", "\"zone\"", "\"area\"");
        let mut found = verdicts(&workspace, &[], code);
        found.dedup();
        assert_eq!(found, [expected]);
    }
}

#[test]
fn a_sensitive_output_is_never_shown() {
    let network =
        backend("local", "") + "output \"zone\" {\nvalue = \"eu-west-1a\"\nsensitive = true\n}";
    let workspace = pair(&network, &(reading("network", "") + &volume(&format!("{READ}.zone"))));
    for format in ["text", "json"] {
        assert!(!all(rezone(&workspace), &["--format", format]).exits(1).stdout.contains("west"));
    }
}

#[test]
fn a_dependency_gets_the_outputs_and_not_its_mocks() {
    for (more, code) in [("", 1), ("skip_outputs = true", 0)] {
        let workspace = pair(ZONE, &(volume("var.zone") + "variable \"zone\" {}"));
        let unit = format!(
            "dependency \"up\" {{\nconfig_path = \"../network\"\nmock_outputs = {{ zone = \"m\" }}\n{more}\n}}\ninputs = {{ zone = dependency.up.outputs.zone }}"
        );
        workspace.write("network/terragrunt.hcl", "").write("app/terragrunt.hcl", unit).commit("");
        assert_eq!(verdicts(rezone(&workspace), &[], code), LOST[..code as usize]);
    }
}

#[cfg(unix)]
mod tools {
    use super::*;

    #[test]
    fn the_reader_plans_what_guard_predicted() {
        let workspace = Workspace::new();
        std::fs::remove_file(workspace.path("versions.tf")).unwrap();
        let object =
            format!("resource \"terraform_data\" \"data\" {{ triggers_replace = {READ}.zone }}");
        workspace.write("network/main.tf", backend("local", "") + ZONE);
        workspace.write("app/main.tf", reading("network", "") + &object);
        workspace.write(".guard.toml", "protect = [\"terraform_data\"]").commit("");
        let apply = |root: &str| {
            workspace
                .shell(&format!("cd {root}; terraform init; terraform apply -auto-approve"))
                .exits(0)
        };
        apply("network");
        apply("app");
        assert_eq!(verdicts(rezone(&workspace), &[], 1), LOST);
        apply("network");
        apply("app").says("terraform_data.data must be replaced");
    }
}
