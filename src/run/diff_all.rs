//! `diff --all`: judges every root that a change affects, in each of its environments.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, anyhow, ensure};

use super::code::Reading;
use super::diff::{compare, old_root, out_of_reach};
use super::policies::Policies;
use super::root::Root;
use super::roots::{self, Change, Environment, Survey, Target};
use crate::analysis::revisions::in_old_revision;
use crate::base::failure::Failure;
use crate::base::words::{count, shown};
use crate::change::code::inventory::Inventory;
use crate::change::code::outline::Outline;
use crate::change::model::Plan;
use crate::host::disk::Disk;
use crate::host::paths::Anchor;
use crate::host::revision::Revision;
use crate::lang::load::{Files, NO_FILES};
use crate::policy::{self, Decision, RootName, Unit, settings};
use crate::rules::state_left_behind;

pub struct DiffAll<'a> {
    pub(super) start: Anchor,
    pub(super) revision: Revision,
    caution: Option<String>,
    pub(super) reading: &'a Reading,
    pub(super) policies: &'a Policies,
    pub(super) targets: Vec<Target>,
    /// Of the working files.
    pub(super) survey: Survey,
    roots: usize,
    /// Of the settings. The roots are judged all the same.
    pub failures: Vec<Failure>,
}

impl<'a> DiffAll<'a> {
    pub fn new(
        folder: &Path,
        base: &str,
        reading: &'a Reading,
        policies: &'a Policies,
    ) -> anyhow::Result<Self> {
        ensure!(folder.is_dir(), "{}: there is no such folder", shown(folder));
        let (start, mut revision) = (
            Anchor::new(folder),
            Revision::open(folder, base).map_err(|failure| anyhow!("{failure}"))?,
        );
        let (change, caution) = rayon::join(|| Change::since(&revision), || revision.caution(base));
        let change = change.with_context(|| shown(folder))?;
        revision.changed = Some(Arc::new(change.files.clone()));
        let new = Survey::of_working(change.new_files.clone(), &start);
        let files: Arc<dyn Files> = Arc::new(revision.for_root(folder));
        let old = new.before(change.old_files.clone(), &change.files, &files, &start);
        ensure!(
            [&old, &new]
                .iter()
                .any(|survey| survey.folders.keys().any(|path| path.starts_with(&start.real))),
            "{}: {NO_FILES}",
            shown(folder)
        );
        let targets = roots::affected([&old, &new], &change, &start, reading, policies)?;
        Ok(Self {
            failures: roots::idle_patterns([&old, &new], &start, policies)?,
            roots: new.wanted(&start, policies)?.len(),
            start,
            revision,
            caution,
            reading,
            policies,
            targets,
            survey: new,
        })
    }

    /// Those that can still be planned.
    pub fn list(&self) -> BTreeSet<String> {
        let planned = self.targets.iter().filter_map(|target| target.new.as_ref());
        let mut roots = BTreeSet::from_iter(planned.map(|place| self.name(place).root));
        // Only a judgment tells whether an output changes.
        if !self.possible_readers().is_empty() {
            let deleted = self.targets.iter().filter(|target| target.new.is_none());
            let deleted = BTreeSet::from_iter(
                deleted.filter_map(|target| Some(self.name(target.old.as_ref()?).root)),
            );
            let judged = self.units().into_iter().filter_map(|unit| Some(unit.root?.root));
            roots.extend(judged.filter(|root| !deleted.contains(root)));
        }
        roots
    }

    /// Each side has its own reading.
    pub(super) fn unit(&self, target: &Target, readings: [&Reading; 2]) -> (Unit, Plan) {
        let name = target
            .new
            .iter()
            .chain(&target.old)
            .map(|side| self.name(side))
            .next()
            .unwrap_or_default();
        let named =
            |unit: Unit| Unit { plan: Some(name.to_string()), root: Some(name.clone()), ..unit };
        let mut unit = named(Unit::default());
        let plan = match self.judge(target, readings, &mut unit) {
            Ok(plan) => plan,
            Err(failure) => return (named(Unit::failed(in_root(failure, &name))), Plan::default()),
        };
        unit.leftovers.environment.clone_from(&name.environment);
        (unit, plan)
    }

    pub fn run(&self) -> Decision {
        let units = self.units();
        let failures = self.failures.iter().cloned().map(Unit::failed);
        let mut decision = policy::decide(failures.chain([self.of_settings()]).chain(units));
        super::review::name_variables_once(&mut decision.findings);
        let judged = BTreeSet::from_iter(
            decision.plans.iter().flat_map(|plan| &plan.root).map(|name| &name.root),
        )
        .len();
        let scope = format!(
            "{} that the change affects, of {}{}",
            count(judged, "root"),
            self.roots.max(judged),
            self.caution.as_deref().unwrap_or_default()
        );
        Decision { scope, subject: shown(&self.start.given), is_of_roots: true, ..decision }
    }

    /// Each changed file of settings that holds for some of the folder.
    fn of_settings(&self) -> Unit {
        let changed = self.revision.changed.iter().flat_map(|files| files.iter());
        let folders =
            changed.filter(|file| file.ends_with(settings::FILE)).filter_map(|file| file.parent());
        let within = folders.filter(|folder| folder.starts_with(&self.start.real));
        let folders = BTreeSet::from_iter(within.chain([&*self.start.real]));
        let mut findings = Vec::from_iter(
            folders.into_iter().filter_map(|folder| self.policies.loosened(&self.revision, folder)),
        );
        findings.dedup();
        Unit { findings, ..Unit::default() }
    }

    pub(super) fn name(&self, (root, environment): &(PathBuf, Environment)) -> RootName {
        RootName { root: shown(&self.start.way_to(root)), environment: environment.name.clone() }
    }

    fn judge(
        &self,
        Target { old, new }: &Target,
        readings: [&Reading; 2],
        unit: &mut Unit,
    ) -> Result<Plan, Failure> {
        let open = |(root, environment): &(PathBuf, Environment), reading: &Reading| {
            (
                self.start.spell(root),
                reading.with_files(environment.files.iter().map(|file| self.start.spell(file))),
            )
        };
        let (old, new) = (
            old.as_ref().map(|old| open(old, readings[0])),
            new.as_ref().map(|new| open(new, readings[1])),
        );
        let folder =
            new.iter().chain(&old).map(|(folder, _)| folder.clone()).next().unwrap_or_default();
        let file = self
            .policies
            .settings_above(&folder)
            .map_err(|error| Failure::of(shown(&folder), format!("{error:#}")))?;
        unit.policy = self.policies.of_one_of_many(&file, &folder);
        let disk: Arc<dyn Files> = Arc::new(Disk::around(&folder));
        let after = new
            .as_ref()
            .map(|(_, reading)| {
                Root::load(reading, disk.clone(), &folder).map(|root| (root, reading))
            })
            .transpose()?;
        let before = match &old {
            Some((former, reading)) => {
                (old_root(reading, Arc::new(self.revision.for_root(former)), former)?, reading)
            }
            None => (Root::empty(disk, &folder), self.reading),
        };
        let Some(after) = after else {
            let has_others =
                before.0.unit.is_none() && Root::exists(&Disk::around(&folder), &folder);
            return deleted(&before, has_others, unit)
                .map(|()| Plan::default())
                .map_err(in_old_revision);
        };
        compare(before, after, &folder, unit)
    }
}

fn deleted(
    (root, reading): &(Root, &Reading),
    has_other_environments: bool,
    unit: &mut Unit,
) -> Result<(), Failure> {
    if let Some(why) = root.missing {
        out_of_reach(why, root, unit);
        return Ok(());
    }
    let inventory = Inventory::evaluate(
        &root.configuration,
        &Outline::of(&root.configuration)?,
        &root.inputs(reading)?,
    )?;
    let whole = if root.unit.is_some() { "unit" } else { "root" };
    let what = if has_other_environments { "environment" } else { whole };
    let objects =
        inventory.objects.keys().filter(|address| !unit.policy.filter.ignores(address)).collect();
    unit.admit(state_left_behind::deleted(what, objects, &unit.policy.options));
    unit.scope = format!("a deleted {what}");
    Ok(())
}

/// The file may be a module's that many roots share.
fn in_root(failure: Failure, name: &RootName) -> Failure {
    Failure { cause: format!("{} (in {name})", failure.cause), ..failure }
}
