//! A list loses its middle entry, wherever the list comes from.

use super::super::fleet::THREE;
use super::places::{Place, Site, counted, install, sites};
use super::{error_about, guarded, other_state, rule_about};
use crate::support::read;

const TWO: &str = r#"["alice", "carol"]"#;
const SOURCES: [(&str, &str); 4] = [
    ("literal", "local.names"),
    ("variable", "var.names"),
    ("workspace", "local.by_workspace[terraform.workspace]"),
    ("data", "data.terraform_remote_state.other.outputs.names"),
];

fn lists(names: &str, of_other_workspace: &str) -> String {
    format!(
        r#"variable "names" {{ type = list(string) }}
           locals {{
             names        = {names}
             by_workspace = {{ default = {of_other_workspace}, prod = {names} }}
           }}
           data "terraform_remote_state" "other" {{
             backend = "local"
             config  = {{ path = "other.json", workspace_dir = "none" }}
             workspace = "default"
           }}
        "#
    )
}

#[test]
fn a_shift_is_refused_and_each_printed_fix_plans_clean() {
    let workspace = guarded(&["var.names", "terraform.workspace", SOURCES[3].1], "");
    let mut all: Vec<Site> = Vec::new();
    for (scenario, list) in SOURCES {
        let write = |site: Site| {
            site.write_module(&workspace, &counted("b")).write_call(&workspace, list, "")
        };
        all.extend(sites(scenario).map(write));
    }
    let plan = |names: &str| workspace.plan_with(&[&format!("-var=names={names}")], &[]);
    workspace.write("main.tf", lists(THREE, THREE)).write("other.json", other_state(THREE));
    install(&workspace).run(&["workspace", "new", "prod"]).exits(0);
    plan(THREE).is_silent();
    workspace.apply_plan().is_silent();

    workspace.write("main.tf", lists(THREE, TWO));
    plan(THREE).is_silent().changes(&[]);

    workspace.write("main.tf", lists(TWO, THREE)).write("other.json", other_state(TWO));
    let refusal = plan(TWO).fails();
    for site in &all {
        assert_eq!(rule_about(&refusal, &site.call()), "index_shift");
        let error = error_about(&refusal, &site.call());
        if site.place == Place::Git {
            let advises_an_edit =
                ["migrate", "new name", "moved {"].map(|edit| error.contains(edit));
            assert!(error.contains("--state-mv") && advises_an_edit == [false; 3], "{error}");
        } else {
            let block = site.address("terraform_data.b");
            assert!(error.contains(&format!("migrate --block {block} ")), "{error}");
            assert!(error.contains("--state-mv") && !error.contains("--format json"), "{error}");
        }
    }
    insta::assert_snapshot!("shift", error_about(&refusal, "module.variable_local"));
    insta::assert_snapshot!("downloaded_shift", error_about(&refusal, "module.variable_git"));

    workspace
        .guard(&["check", "tfplan", "--cli", workspace.cli(), "--state-mv=fix.sh"])
        .says("Wrote a script");
    workspace.shell("./fix.sh").exits(0);

    let changes = plan(TWO).is_silent().changes;
    assert!(changes.iter().all(|change| change.starts_with("delete")), "{changes:?}");
    assert_eq!(changes.len(), all.len());
    workspace.apply_plan().is_silent();
    let state = read(workspace.path("terraform.tfstate.d/prod/terraform.tfstate"));
    assert!(state.contains("-carol") && !state.contains("-bob"));
}
