//! `check`: judges plans.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use changes::between_states::Leftovers;

use super::fix_files::FixFiles;
use super::locate::Code;
use super::pipeline::{self, Linked};
use super::policies::Policies;
use super::{parallel, plan_input};
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::{count, shown};
use crate::change::model::Plan;
use crate::host::plan_search;
use crate::judge::changes;
use crate::judge::finding::Judgement;
use crate::judge::fingerprint::Domain;
use crate::policy::list::Audit;
use crate::policy::{self, Decision, Policy, Unit};

const ERRORED: &str = "planning failed (the plan says errored), so it may lack changes and cannot \
    pass. What it does hold was judged. Mend that failure, plan again, and check the new plan or \
    its `terraform show -json tfplan`.";

pub struct Check<'a> {
    pub plans: &'a [PathBuf],
    pub source: Option<&'a Path>,
    pub cli: Option<&'a Path>,
    pub policies: &'a Policies,
    pub fix_files: &'a FixFiles,
}

impl Check<'_> {
    pub fn run(&self) -> anyhow::Result<Decision> {
        self.source.map(super::locate::expect_code).transpose()?;
        match self.plans {
            [only] if !only.is_dir() => self.one(only),
            _ => {
                anyhow::ensure!(
                    !self.fix_files.are_wanted(),
                    "--moved and --state-mv write the fix for one root module, so name one plan file"
                );
                Ok(self.many())
            }
        }
    }

    fn one(&self, path: &Path) -> anyhow::Result<Decision> {
        let code = Code::find(self.source, [Path::new("."), folder_of(path)], self.cli);
        let policy = self.policy(Path::new("."), &code)?;
        // Freeing a large plan piece by piece would take a tenth of the run.
        let decision = match self.read(path).map(ManuallyDrop::new) {
            Ok(plan) => {
                let mut context =
                    ManuallyDrop::new(changes::Context::new(&plan, &policy.options, &policy));
                let mut judgement = judge(&mut context, path, &code);
                code.locate(&mut judgement.findings);
                let mut decision = policy::decide([Unit { plan: None, policy, judgement }]);
                self.fix_files.write(&mut decision, &plan, self.cli);
                decision
            }
            Err(failure) => policy::decide([Unit::failed(failure)]),
        };
        Ok(Decision { subject: name(path), ..decision })
    }

    fn many(&self) -> Decision {
        let mut failures = Vec::new();
        let paths = plan_search::find(self.plans, &mut failures);
        let code =
            |path: &Path| Code::find(self.source, [folder_of(path), Path::new(".")], self.cli);
        let linked = parallel::map("Reading plans", &paths, |path| {
            let judged = self.one_of_many(path, &code(path));
            let (unit, leftovers) =
                judged.unwrap_or_else(|failure| (Unit::failed(failure), Leftovers::default()));
            Linked { name: name(path), unit: Unit { plan: Some(name(path)), ..unit }, leftovers }
        });
        let mut units = pipeline::link(linked);
        for (unit, path) in units.iter_mut().zip(&paths) {
            code(path).locate(&mut unit.judgement.findings);
        }
        let decision = policy::decide(failures.into_iter().map(Unit::failed).chain(units));
        let subject = self.plans.first().map(|path| shown(path)).unwrap_or_default();
        Decision { scope: count(paths.len(), "plan"), subject, ..decision }
    }

    fn one_of_many(&self, path: &Path, code: &Code<'_>) -> Result<(Unit, Leftovers), Failure> {
        let policy = self
            .policy(folder_of(path), code)
            .map_err(|error| Failure::of(name(path), format!("{error:#}")))?;
        let plan = self.read(path)?;
        let mut context = changes::Context::new(&plan, &policy.options, &policy);
        let (judgement, leftovers) = (judge(&mut context, path, code), Leftovers::of(&context));
        Ok((Unit { plan: None, policy, judgement }, leftovers))
    }

    fn policy(&self, folder: &Path, code: &Code<'_>) -> anyhow::Result<Policy> {
        let mut file = self.policies.settings(folder)?;
        if let (None, Some(root)) = (&file.path, &code.folder) {
            file = self.policies.settings(root)?;
        }
        Ok(self.policies.of_root(
            &file,
            code.folder.as_deref(),
            Audit::Settings(Domain::Change, None),
        ))
    }

    fn read(&self, path: &Path) -> Result<Plan, Failure> {
        plan_input::load(path, self.cli).map_err(|cause| plan_input::failure(&name(path), &cause))
    }
}

fn judge(context: &mut changes::Context<'_>, path: &Path, code: &Code<'_>) -> Judgement {
    let failures =
        Vec::from_iter(context.plan.side_effects.errored.then(|| Failure::of(name(path), ERRORED)));
    Judgement { failures, ..changes::judge_with(context, || code.wiring()) }
}

/// With no settings, as `--refactor` would.
pub fn as_a_refactor(plan: &Plan, ignore: Patterns) -> Decision {
    let policy = Policy {
        options: crate::judge::options::Options { refactor: true, ignore, ..Default::default() },
        ..Policy::default()
    };
    let judgement = changes::judge(&mut changes::Context::new(plan, &policy.options, &policy));
    policy::decide([Unit { plan: None, policy, judgement }])
}

#[cfg(feature = "fuzzing")]
pub fn judge_for_fuzzing(plan: &Plan) -> String {
    use crate::report::{Format, Venue, render};
    render(&as_a_refactor(plan, Patterns::default()), &Venue::Command, Format::Text, false)
}

fn name(plan: &Path) -> String {
    if plan == Path::new("-") { "stdin".to_owned() } else { shown(plan) }
}

fn folder_of(plan: &Path) -> &Path {
    plan.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."))
}
