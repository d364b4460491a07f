//! `check`: judges plans.

use std::mem::ManuallyDrop;
use std::path::{Component, Path, PathBuf};

use super::fix_files::FixFiles;
use super::locate::{self, Code};
use super::policies::Policies;
use super::{parallel, plan_input};
use crate::base::failure::Failure;
use crate::base::pattern::Patterns;
use crate::base::words::{count, shown};
use crate::change::model::Plan;
use crate::finding::fingerprint::Domain;
use crate::host::plan_search;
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
        let code = self.code_of(path);
        let unit = Unit::new(self.policy(folder_of(path), &code, None)?);
        // Freeing a large plan piece by piece would take a tenth of the run.
        let decision = match self.read(path).map(ManuallyDrop::new) {
            Ok(plan) => self.decide(judged(unit, &plan, path, &code), &plan, &code),
            Err(failure) => policy::decide([Unit::failed(failure)]),
        };
        Ok(Decision { subject: name(path), ..decision })
    }

    /// For a plan that guard had a CLI make in the folder `root`.
    pub fn made(
        &self,
        plan: &Plan,
        root: &Path,
        workspace: Option<String>,
    ) -> anyhow::Result<Decision> {
        let code = Code::find(self.source, &[root], self.cli);
        let decision = self.decide(
            judged(Unit::new(self.policy(root, &code, workspace)?), plan, root, &code),
            plan,
            &code,
        );
        // Such a plan is not read, so its objects are not counted.
        let scope = if plan.changes.is_empty() {
            "a plan with no changes".to_owned()
        } else {
            decision.scope
        };
        Ok(Decision { subject: shown(root), scope, ..decision })
    }

    fn decide(&self, mut unit: Unit, plan: &Plan, code: &Code<'_>) -> Decision {
        code.locate(unit.findings.iter_mut().collect());
        let mut decision = policy::decide([unit]);
        self.fix_files.write(&mut decision, plan, self.cli);
        decision
    }

    fn many(&self, plans: &[PathBuf]) -> anyhow::Result<Decision> {
        let mut failures = Vec::new();
        let paths = plan_search::find(plans, &mut failures);
        if paths.iter().all(|path| self.mirrored(path).is_none()) {
            self.expect_source()?;
        }
        let units = parallel::map("Reading plans", &paths, |path| {
            let (code, plan) = (self.code_of(path), Some(name(path)));
            let policy = self
                .policy(folder_of(path), &code, None)
                .map_err(|error| Failure::of(name(path), format!("{error:#}")));
            match policy.and_then(|policy| Ok((policy, self.read(path)?))) {
                Ok((policy, read)) => {
                    judged(Unit { plan, ..Unit::new(policy) }, &read, path, &code)
                }
                Err(failure) => Unit { plan, ..Unit::failed(failure) },
            }
        });
        let mut decision = policy::decide(failures.into_iter().map(Unit::failed).chain(units));
        let by_name: foldhash::HashMap<String, &PathBuf> =
            paths.iter().map(|path| (name(path), path)).collect();
        for findings in decision.findings.chunk_by_mut(|one, next| one.plan == next.plan) {
            if let Some(path) = findings[0].plan.as_ref().and_then(|plan| by_name.get(plan)) {
                self.code_of(path)
                    .locate(findings.iter_mut().map(|reported| &mut reported.finding).collect());
            }
        }
        let subject = plans.first().map(|path| shown(path)).unwrap_or_default();
        Ok(Decision { scope: count(paths.len(), "plan"), subject, ..decision })
    }

    /// The same for a plan alone and among others, since the settings follow from it.
    fn code_of(&self, plan: &Path) -> Code<'_> {
        let (beside, mirrored) = (folder_of(plan), self.mirrored(plan));
        match (mirrored, self.source) {
            (Some(own), Some(_)) => Code::find(Some(&own), &[], self.cli),
            (own, _) => Code::find(
                self.source,
                &[beside, own.as_deref().unwrap_or(beside), Path::new(".")],
                self.cli,
            ),
        }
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

    /// Where the code is not found, the plan's own folder stands for its root.
    fn policy(
        &self,
        folder: &Path,
        code: &Code<'_>,
        workspace: Option<String>,
    ) -> anyhow::Result<Policy> {
        let root = code.folder.as_deref();
        let layers = self.policies.settings_of(&[root.unwrap_or(Path::new(".")), folder])?;
        Ok(Policy {
            disposable: workspace.filter(|name| layers.disposable.cover(name)),
            ..self
                .policies
                .of_root(&layers, root.unwrap_or(folder), |file| file.audit(Domain::Change))
        })
    }

    fn read(&self, path: &Path) -> Result<Plan, Failure> {
        plan_input::load(path, self.cli).map_err(|cause| plan_input::failure(&name(path), &cause))
    }
}

fn judged(mut unit: Unit, plan: &Plan, path: &Path, code: &Code<'_>) -> Unit {
    unit.judge_plan(plan, || code.wiring());
    unit.failures.extend(plan.side_effects.errored.then(|| Failure::of(name(path), ERRORED)));
    unit
}

/// With no settings, as `--refactor` would.
pub fn as_a_refactor(plan: &Plan, ignore: Patterns) -> Decision {
    let mut unit = Unit::default();
    (unit.policy.options.refactor, unit.policy.filter.ignore) = (true, ignore);
    unit.judge_plan(plan, || None);
    policy::decide([unit])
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
