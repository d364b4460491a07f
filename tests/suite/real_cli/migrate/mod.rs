//! `migrate`, with the real CLI as the judge of its rewrites.

mod generator;
#[cfg(unix)]
mod interrupted;
mod references;
mod verify;

use crate::support::{Workspace, read};

/// Migrates an applied root, which must leave a plan of moves alone and nothing more to rewrite.
#[track_caller]
fn holds(workspace: &Workspace) {
    workspace.guard(&["migrate", "--write", "--cli", workspace.cli()]).exits(0);
    workspace.plan().changes(&[]);
    let plan = workspace.run(&["show", "-json", "tfplan"]).exits(0).json();
    for (name, change) in plan["output_changes"].as_object().into_iter().flatten() {
        assert_eq!(change["actions"][0], "no-op", "{name}: {change}");
    }
    assert_eq!(workspace.guard(&["migrate", "--cli", workspace.cli()]).exits(0).stdout, "");
}

#[test]
fn generated_modules_move_and_keep_every_value() {
    const MODULES: usize = 13;
    let seed = std::env::var("GUARD_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(seed);
    let workspace = Workspace::empty();
    let mut root = "variable \"teams\" { default = [\"red\", \"blue\"] }\n".to_owned();
    for number in 0..MODULES {
        workspace.write(&format!("m{number}/main.tf"), generator::module(&mut rng, number));
        for caller in 0..1 + usize::from(rng.u8(..4) == 0) {
            root += &generator::call(&mut rng, number, &format!("m{number}_{caller}"));
        }
    }
    workspace.write("leaf/main.tf", generator::LEAF).write("main.tf", root);
    workspace.run(&["fmt", "-recursive"]).exits(0);
    workspace.init().apply();

    holds(&workspace);
    for number in 0..MODULES {
        let code = read(workspace.path(&format!("m{number}/main.tf")));
        assert!(!code.contains("count") && code.contains("# About parent.\n"), "{code}");
    }
    workspace.run(&["fmt", "-recursive", "-check", "-diff"]).exits(0);
    std::fs::remove_file(workspace.path("terraform.tfstate")).unwrap();
    workspace.apply();
}
