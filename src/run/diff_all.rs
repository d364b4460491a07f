//! `diff --all`: judges every root that a change affects, in each of its environments.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, anyhow, ensure};

use super::code::Reading;
use super::diff::{compare, old_root, out_of_reach};
use super::policies::Policies;
use super::root::Root;
use super::roots::{self, Change, Environment, Reached, Sides, Survey, Target};
use crate::analysis::revisions::in_old_revision;
use crate::base::failure::Failure;
use crate::base::words::{count, shown};
use crate::change::code::inventory::Inventory;
use crate::change::code::outline::Outline;
use crate::change::model::Plan;
use crate::host::disk::Disk;
use crate::host::paths::{Anchor, trails};
use crate::host::recorder::Recorder;
use crate::host::revision::Revision;
use crate::lang::eval::inputs::Assignment;
use crate::lang::load::{Files, NO_FILES, tfvars_name};
use crate::policy::list::Audit;
use crate::policy::{self, Decision, RootName, Unit, settings};
use crate::rules::{state_left_behind, unverifiable};

pub struct DiffAll<'a> {
    pub(super) sides: Sides,
    reached: Mutex<Reached>,
    caution: Option<String>,
    pub(super) reading: &'a Reading,
    pub(super) policies: &'a Policies,
    pub(super) targets: Vec<Target>,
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
        let (change, [old_files, new_files]) = change.with_context(|| shown(folder))?;
        revision.changed = Some(Arc::new(change.files.clone()));
        let new = Survey::of_working(new_files, &start);
        let files: Arc<dyn Files> = Arc::new(revision.for_root(folder));
        let old = new.before(old_files, &change, &files, &start);
        ensure!(
            [&old, &new]
                .iter()
                .any(|survey| survey.folders.keys().any(|path| path.starts_with(&start.real))),
            "{}: {NO_FILES}",
            shown(folder)
        );
        let sides = Sides { start, revision, change, old, new };
        let Sides { start, old, new, .. } = &sides;
        let roots = new.wanted_with_settings(start, policies)?;
        let targets = roots::affected(&sides, &roots, reading, policies)?;
        Ok(Self {
            failures: roots::idle_patterns([old, new], &roots, start),
            roots: roots.len(),
            sides,
            caution,
            reading,
            policies,
            targets,
            reached: Mutex::default(),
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
        let mut recorders = [None, None];
        let outcome = self.judge(target, readings, &mut unit, &mut recorders);
        let read = self
            .sides
            .changes_among(recorders.map(|side| side.map(|it| it.take()).unwrap_or_default()));
        let mut reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        reached.files.extend(read);
        if !matches!(outcome, Ok((_, true))) {
            reached
                .unread_roots
                .extend(target.old.iter().chain(&target.new).map(|(root, _)| root.clone()));
        }
        match outcome {
            Ok((plan, _)) => {
                unit.leftovers.environment.clone_from(&name.environment);
                return (unit, plan);
            }
            Err(failure) if self.is_untouched_tfvars(&failure) => {
                unit.findings.clear();
                unit.admit([unverifiable::unreadable_values(&failure)]);
                unit.scope = Unit::NOTHING.to_owned();
            }
            Err(failure) => unit = named(Unit::failed(in_root(failure, &name))),
        }
        (unit, Plan::default())
    }

    pub fn run(&self) -> Decision {
        let units = self.units();
        let others = self.unreached().unwrap_or_else(|error| {
            vec![Unit::failed(Failure::of(shown(&self.sides.start.given), format!("{error:#}")))]
        });
        let failed = self.failures.iter().cloned().map(Unit::failed);
        let mut decision =
            policy::decide(failed.chain([self.of_settings()]).chain(units).chain(others));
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
        Decision { scope, subject: shown(&self.sides.start.given), is_of_roots: true, ..decision }
    }

    /// Each changed file of settings that holds for some of the folder.
    fn of_settings(&self) -> Unit {
        let changed = self.sides.change.files.iter();
        let folders =
            changed.filter(|file| file.ends_with(settings::FILE)).filter_map(|file| file.parent());
        let within = folders.filter(|folder| folder.starts_with(&self.sides.start.real));
        let folders = BTreeSet::from_iter(within.chain([&*self.sides.start.real]));
        let mut findings = Vec::from_iter(
            folders
                .into_iter()
                .flat_map(|folder| self.policies.loosened(&self.sides.revision, folder)),
        );
        // The folders below a file repeat what is told of it.
        let mut told = BTreeSet::new();
        findings.retain(|finding| told.insert(finding.location.clone().map(|at| at.file)));
        Unit { findings, ..Unit::default() }
    }

    /// Once the roots are judged.
    fn unreached(&self) -> anyhow::Result<Vec<Unit>> {
        let reached = self.reached.lock().unwrap_or_else(PoisonError::into_inner);
        let unit = |(folder, files): (&Path, Vec<&Path>)| {
            let settings = self.policies.settings_above(folder)?;
            let mut unit = Unit::new(self.policies.of_root(&settings, folder, |_| Audit::None));
            let files =
                Vec::from_iter(files.iter().map(|file| shown(&self.sides.start.spell(file))));
            unit.admit([unverifiable::unreached(&shown(&self.sides.start.spell(folder)), &files)]);
            Ok(unit)
        };
        self.sides.unreached(&reached, self.policies)?.into_iter().map(unit).collect()
    }

    /// Such as a template, or a file that is encrypted. One that the user named is no such thing.
    fn is_untouched_tfvars(&self, failure: &Failure) -> bool {
        let file = PathBuf::from(&failure.file);
        let is_named = |given: &Assignment| matches!(given, Assignment::File(path) if shown(path) == failure.file);
        failure.position.is_some()
            && tfvars_name(&file).is_some()
            && !self.reading.assignments.iter().any(is_named)
            && trails([&file]).is_disjoint(&self.sides.change.files)
    }

    pub(super) fn name(&self, (root, environment): &(PathBuf, Environment)) -> RootName {
        RootName {
            root: shown(&self.sides.start.way_to(root)),
            environment: environment.name.clone(),
        }
    }

    /// With whether all its code could be read. If not, a finding says so.
    fn judge(
        &self,
        Target { old, new }: &Target,
        readings: [&Reading; 2],
        unit: &mut Unit,
        [old_reads, new_reads]: &mut [Option<Arc<Recorder>>; 2],
    ) -> Result<(Plan, bool), Failure> {
        let open = |(root, environment): &(PathBuf, Environment), reading: &Reading| {
            (
                self.sides.start.spell(root),
                reading
                    .with_files(environment.files.iter().map(|file| self.sides.start.spell(file))),
            )
        };
        let (old, new) = (
            old.as_ref().map(|old| open(old, readings[0])),
            new.as_ref().map(|new| open(new, readings[1])),
        );
        let folder =
            new.iter().chain(&old).map(|(folder, _)| folder.clone()).next().unwrap_or_default();
        let layers = self
            .policies
            .settings_above(&folder)
            .map_err(|error| Failure::of(shown(&folder), format!("{error:#}")))?;
        unit.policy = self.policies.of_root(&layers, &folder, |_| Audit::None);
        let disk: Arc<dyn Files> =
            new_reads.insert(Recorder::over(Arc::new(Disk::around(&folder)))).clone();
        let after = new
            .as_ref()
            .map(|(_, reading)| {
                Root::load(reading, disk.clone(), &folder).map(|root| (root, reading))
            })
            .transpose()?;
        let before = match &old {
            Some((former, reading)) => {
                let files = Recorder::over(Arc::new(self.sides.revision.for_root(former)));
                (old_root(reading, old_reads.insert(files).clone(), former, unit)?, reading)
            }
            None => (Some(Root::empty(disk.clone(), &folder)), self.reading),
        };
        let is_whole = before.0.as_ref().is_some_and(|root| root.missing.is_none())
            && after.as_ref().is_none_or(|(root, _)| root.missing.is_none());
        let before = (before.0.unwrap_or_else(|| Root::empty(disk, &folder)), before.1);
        let Some(after) = after else {
            let has_others =
                before.0.unit.is_none() && Root::exists(&Disk::around(&folder), &folder);
            return deleted(&before, has_others, unit)
                .map(|()| (Plan::default(), is_whole))
                .map_err(in_old_revision);
        };
        compare(before, after, &folder, unit).map(|plan| (plan, is_whole))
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
