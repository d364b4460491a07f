//! Random estates and edits. `GUARD_TEST_ESTATES` sets how many estates are tried.

use fastrand::Rng;

use super::super::estate::Team;
use super::super::fleet::moved;
use super::{DATABASES, UNJUDGED, guarded, other_state};
use crate::support::Workspace;

const EDITS: usize = 4;

/// How a team's values reach its module.
#[derive(Clone, Copy)]
enum Way {
    Literal,
    Tfvars,
    Flag,
    Environment,
    DataSource,
}

/// A team, and a database beside it that a new engine replaces.
struct Unit {
    team: Team,
    way: Way,
    engine: usize,
}

#[derive(Default)]
struct Inputs {
    flags: Vec<String>,
    variables: Vec<(String, String)>,
}

impl Unit {
    fn write(&self, workspace: &Workspace, inputs: &mut Inputs) {
        let Team { number, call, names, .. } = &self.team;
        let mut values = vec![format!("engine-{}", self.engine)];
        values.extend(names.iter().map(|name| format!("{name}-of-{number}x")));
        let (variable, values) = (format!("values{number}"), format!("{values:?}"));
        let mut code = format!("variable {variable:?} {{\ntype = list(string)\ndefault = []\n}}\n");
        let mut source = format!("var.{variable}");
        match self.way {
            Way::Literal => source = values,
            Way::Tfvars => {
                workspace.write(&format!("{number}.auto.tfvars"), format!("{variable} = {values}"));
            }
            Way::Flag => inputs.flags.push(format!("-var={variable}={values}")),
            Way::Environment => inputs.variables.push((format!("TF_VAR_{variable}"), values)),
            Way::DataSource => {
                workspace.write(&format!("{variable}.json"), other_state(&values));
                code += &format!(
                    "data \"terraform_remote_state\" {variable:?} {{\nbackend = \"local\"\n\
                     config = {{ path = \"{variable}.json\" }}\n}}\n"
                );
                source = format!("data.terraform_remote_state.{variable}.outputs.names");
            }
        }
        code += &format!(
            "module \"{call}{number}\" {{\nsource = \"./team{number}\"\n\
             names = slice({source}, 1, length({source}))\n}}\n\
             resource \"terraform_data\" \"db{number}\" {{ triggers_replace = {source}[0] }}\n"
        );
        self.team.write(workspace);
        workspace.write(&format!("team{number}.tf"), code);
    }
}

/// The `moved` block for an edit that renames the call or the block.
fn move_for(old: &Team, new: &Team) -> Option<String> {
    let call = |team: &Team| format!("module.{}{}", team.call, team.number);
    let kind = if old.is_nested { "module" } else { "terraform_data" };
    let block = |team: &Team| format!("{}.{kind}.{}", call(team), team.block);
    if old.call != new.call {
        Some(moved(&call(old), &call(new)))
    } else {
        (old.block != new.block).then(|| moved(&block(old), &block(new)))
    }
}

/// What the edits of one plan are known to do, whatever `check` says.
#[derive(Default)]
struct Edits {
    moves: String,
    /// The starts of findings that must be there.
    losses: Vec<String>,
    /// The modules that only gained a last entry or were moved properly.
    harmless: Vec<String>,
}

/// A careful edit is always harmless.
fn edit(unit: &mut Unit, is_careful: bool, rng: &mut Rng, edits: &mut Edits) {
    let (old, number) = (&unit.team, unit.team.number);
    let only_grows = |new: &Team| new.names.starts_with(&old.names) && new.is_keyed == old.is_keyed;
    let mut tries = std::iter::repeat_with(|| old.edited(rng));
    let new = tries.find(|new| !is_careful || only_grows(new)).unwrap();
    let module = format!("module.{}{number}", old.call);
    match move_for(old, &new) {
        Some(_) if !is_careful && rng.bool() => {
            edits.losses.push(format!("unmoved_rename {module}"))
        }
        Some(block) => {
            edits.moves += &block;
            edits.harmless.push(module);
        }
        None if only_grows(&new) => edits.harmless.push(module),
        None => {}
    }
    if !is_careful && rng.u8(..4) == 0 {
        unit.engine += 1;
        edits.losses.push(format!("stateful_destroy terraform_data.db{number}"));
    }
    unit.team = new;
}

/// Returns whether each plan passed.
fn try_estate(seed: u64) -> Vec<bool> {
    let (workspace, mut rng) = (guarded(DATABASES), Rng::with_seed(seed));
    let ways = [Way::Literal, Way::Tfvars, Way::Flag, Way::Environment, Way::DataSource];
    let unit = |(number, &way)| Unit { team: Team::random(number, &mut rng), way, engine: 0 };
    let mut units: Vec<Unit> = ways.iter().cycle().take(10).enumerate().map(unit).collect();

    let mut passes = Vec::new();
    for round in 0..=EDITS {
        let (mut edits, mut inputs) = (Edits::default(), Inputs::default());
        let is_careful = round == 1 + seed as usize % EDITS;
        for unit in &mut units {
            if round > 0 {
                edit(unit, is_careful, &mut rng, &mut edits);
            }
            unit.write(&workspace, &mut inputs);
        }
        workspace.write("moved.tf", &edits.moves);
        let flags = Vec::from_iter(inputs.flags.iter().map(String::as_str));
        let mut variables =
            Vec::from_iter(inputs.variables.iter().map(|(name, value)| (&**name, &**value)));
        if round == 0 {
            variables.push(UNJUDGED);
            workspace.init().plan_with(&flags, &variables).passes();
        } else {
            workspace.run(&["get"]).exits(0);
            let (plan, findings) = workspace.plan_and_check(&flags, &variables);
            let context = format!("seed {seed}, round {round}: {findings:#?}\n{}", plan.text());
            for loss in &edits.losses {
                assert!(findings.iter().any(|found| found.starts_with(loss)), "{loss}, {context}");
            }
            for module in &edits.harmless {
                assert!(
                    !findings.iter().any(|found| found.contains(module)),
                    "{module}, {context}"
                );
            }
            assert!(!is_careful || findings.is_empty(), "{context}");
            passes.push(plan.succeeded);
        }
        if round < EDITS {
            workspace.apply_plan();
        }
    }
    passes
}

#[test]
fn the_verdict_is_that_of_check() {
    let estates = std::env::var("GUARD_TEST_ESTATES").map_or(1, |number| number.parse().unwrap());
    let passes: Vec<bool> = (0..estates).flat_map(try_estate).collect();
    let passed = passes.iter().filter(|&&passed| passed).count();
    println!("{passed} of {} plans passed", passes.len());
    assert!(0 < passed && passed < passes.len());
}
