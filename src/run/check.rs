//! `check`: judges plans.

use std::mem::ManuallyDrop;
use std::path::{Component, Path, PathBuf};

use changes::between_states::Leftovers;

use super::fix_files::FixFiles;
use super::locate::{self, Code};
use super::pipeline::{self, Linked};
use super::policies::Policies;
use super::{parallel, plan_input};
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::{count, shown};
use crate::change::model::Plan;
use crate::finding::Judgement;
use crate::finding::fingerprint::Domain;
use crate::host::plan_search;
use crate::judge::changes;
use crate::policy::list::Audit;
use crate::policy::{self, Decision, Policy, Unit};

const ERRORED: &str = "planning failed (the plan says errored), so it may lack changes and cannot \
    pass. What it does hold was judged. Mend that failure, plan again, and check the new plan or \
    its `terraform show -json tfplan`.";

#[derive(Clone, Copy)]
pub struct Check<'a> {
    pub source: Option<&'a Path>,
    pub cli: Option<&'a Path>,
    pub policies: &'a Policies,
    pub fix_files: &'a FixFiles,
}

impl Check<'_> {
    pub fn run(&self, plans: &[PathBuf]) -> anyhow::Result<Decision> {
        match plans {
            [only] if !only.is_dir() => {
                self.expect_source()?;
                self.one(only)
            }
            _ => {
                anyhow::ensure!(
                    !self.fix_files.are_wanted(),
                    "--moved and --state-mv write the fix for one root module, so name one plan file"
                );
                self.many(plans)
            }
        }
    }

    pub fn expect_source(&self) -> anyhow::Result<()> {
        self.source.map_or(Ok(()), locate::expect_code)
    }

    fn one(&self, path: &Path) -> anyhow::Result<Decision> {
        let code = Code::find(self.source, &[Path::new("."), folder_of(path)], self.cli);
        let policy = self.policy(Path::new("."), &code)?;
        // Freeing a large plan piece by piece would take a tenth of the run.
        let decision = match self.read(path).map(ManuallyDrop::new) {
            Ok(plan) => self.decide(&plan, path, &code, policy),
            Err(failure) => policy::decide([Unit::failed(failure)]),
        };
        Ok(Decision { subject: name(path), ..decision })
    }

    /// For a plan that guard had a CLI make in the folder `root`.
    pub fn made(&self, plan: &Plan, root: &Path) -> anyhow::Result<Decision> {
        let code = Code::find(self.source, &[root], self.cli);
        let decision = self.decide(plan, root, &code, self.policy(root, &code)?);
        // Such a plan is not read, so its objects are not counted.
        let scope = if plan.changes.is_empty() {
            "a plan with no changes".to_owned()
        } else {
            decision.scope
        };
        Ok(Decision { subject: shown(root), scope, ..decision })
    }

    fn decide(&self, plan: &Plan, path: &Path, code: &Code<'_>, policy: Policy) -> Decision {
        let mut context = ManuallyDrop::new(changes::Context::new(plan, &policy.options, &policy));
        let mut judgement = judge(&mut context, path, code);
        code.locate(&mut judgement.findings);
        let mut decision = policy::decide([Unit { policy, judgement, ..Unit::default() }]);
        self.fix_files.write(&mut decision, plan, self.cli);
        decision
    }

    fn many(&self, plans: &[PathBuf]) -> anyhow::Result<Decision> {
        let mut failures = Vec::new();
        let paths = plan_search::find(plans, &mut failures);
        let is_a_tree = paths.iter().any(|path| self.mirrored(path).is_some());
        self.source.filter(|_| !is_a_tree).map(locate::expect_code).transpose()?;
        let code = |path: &Path| match (self.mirrored(path), self.source) {
            (Some(own), Some(_)) => Code::find(Some(&own), &[], self.cli),
            (own, _) => Code::find(
                self.source,
                &[folder_of(path), own.as_deref().unwrap_or(folder_of(path)), Path::new(".")],
                self.cli,
            ),
        };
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
        let subject = plans.first().map(|path| shown(path)).unwrap_or_default();
        Ok(Decision { scope: count(paths.len(), "plan"), subject, ..decision })
    }

    /// Plans are often gathered in a tree like that of the code, as `plans/prod/db/tfplan.json` or
    /// `plans/prod/db.tfplan`. The longest end of the plan's path that names code is taken.
    fn mirrored(&self, plan: &Path) -> Option<PathBuf> {
        let named = plan.with_file_name(plan.file_name()?.to_str()?.split('.').next()?);
        let ends = [named.as_path(), plan.parent()?].into_iter().flat_map(|path| {
            let names = Vec::from_iter(
                path.components().filter(|part| matches!(part, Component::Normal(_))),
            );
            (0..names.len()).map(move |start| PathBuf::from_iter(&names[start..]))
        });
        ends.map(|end| self.source.unwrap_or(Path::new("")).join(end))
            .find(|folder| folder.is_dir() && locate::holds_module(folder))
    }

    fn one_of_many(&self, path: &Path, code: &Code<'_>) -> Result<(Unit, Leftovers), Failure> {
        let policy = self
            .policy(folder_of(path), code)
            .map_err(|error| Failure::of(name(path), format!("{error:#}")))?;
        let plan = self.read(path)?;
        let mut context = changes::Context::new(&plan, &policy.options, &policy);
        let (judgement, leftovers) = (judge(&mut context, path, code), Leftovers::of(&context));
        Ok((Unit { policy, judgement, ..Unit::default() }, leftovers))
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
    policy::decide([Unit { policy, judgement, ..Unit::default() }])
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
