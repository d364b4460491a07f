//! `diff`: judges a change from the code alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::Reading;
use super::fix_files::FixFiles;
use super::policies::Policies;
use super::root::{Root, UnitSource};
use crate::analysis::revisions::{Edition, Prediction, in_old_revision};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::change::model::Plan;
use crate::finding::{Advice, Finding, Part};
use crate::host::disk::Disk;
use crate::host::revision::Revision;
use crate::host::terminal::with_progress;
use crate::lang::eval;
use crate::lang::load::Files;
use crate::policy::list::Audit;
use crate::policy::{self, Decision, Unit};
use crate::rules::{state_left_behind, unverifiable};

pub enum Base {
    Revision(String),
    Folder(PathBuf),
}

pub struct Diff<'a> {
    pub folder: &'a Path,
    pub base: Base,
    pub reading: Reading,
    pub policies: &'a Policies,
    pub fix_files: &'a FixFiles,
}

impl Diff<'_> {
    pub fn run(&self) -> anyhow::Result<Decision> {
        let layers = self.policies.settings(self.folder)?;
        // The fingerprints in the settings may be meant for `check`, which sees more.
        let policy = self.policies.of_root(&layers, self.folder, |_| Audit::None);
        let mut unit = Unit::new(policy);
        let decision = match eval::with_deep_stack(|| self.judge(&mut unit)) {
            Ok(plan) => {
                let mut decision = policy::decide([unit]);
                self.fix_files.write(&mut decision, &plan, self.reading.cli.as_deref());
                decision
            }
            Err(failure) => policy::decide([Unit::failed(failure)]),
        };
        Ok(Decision { subject: shown(self.folder), ..decision })
    }

    fn judge(&self, unit: &mut Unit) -> Result<Plan, Failure> {
        let Self { folder, reading, .. } = self;
        let new = Root::load(reading, Arc::new(Disk::around(folder)), folder)?;
        let (old, caution) = match &self.base {
            Base::Folder(old) => (readable(reading, Arc::new(Disk::around(old)), old, unit)?, None),
            Base::Revision(name) => {
                let revision = Revision::open(folder, name)?;
                let caution = revision.caution(name);
                unit.admit(self.policies.loosened(&revision, folder));
                (old_root(reading, Arc::new(revision), folder, unit)?, caution)
            }
        };
        if let Some(old) = &old {
            reading.check_declared(&[&old.configuration, &new.configuration])?;
        }
        let old = old.unwrap_or_else(|| Root::empty(new.configuration.files.clone(), folder));
        let plan = with_progress("Comparing the revisions", None, |_| {
            compare((old, reading), (new, reading), folder, unit)
        })?;
        unit.scope.extend(caution);
        Ok(plan)
    }
}

/// It is empty if the revision does not have it yet.
pub(super) fn old_root(
    reading: &Reading,
    files: Arc<dyn Files>,
    folder: &Path,
    unit: &mut Unit,
) -> Result<Option<Root>, Failure> {
    match Root::exists(&*files, folder) {
        true => readable(reading, files, folder, unit),
        false => Ok(Some(Root::empty(files, folder))),
    }
}

/// Nothing, and a warning, if the old side does not parse: the change that mends it must be able to pass.
fn readable(
    reading: &Reading,
    files: Arc<dyn Files>,
    folder: &Path,
    unit: &mut Unit,
) -> Result<Option<Root>, Failure> {
    let root = Root::load(reading, files, folder);
    let bad_values = root.as_ref().ok().and_then(|root| root.inputs(reading).err());
    match root.as_ref().err().or(bad_values.as_ref()) {
        Some(failure) if failure.position.is_some() => {
            unit.admit([unverifiable::broken_base(failure)]);
            Ok(None)
        }
        _ => root.map(Some).map_err(in_old_revision),
    }
}

/// Each side comes with its values.
pub(super) fn compare(
    mut old: (Root, &Reading),
    new: (Root, &Reading),
    folder: &Path,
    unit: &mut Unit,
) -> Result<Plan, Failure> {
    let plan = match new.0.missing.or(old.0.missing) {
        Some(why) => out_of_reach(why, if new.0.missing.is_some() { &new.0 } else { &old.0 }, unit),
        None => {
            // A copy of the old code may lack the lock file or the state that marks a root.
            old.0.configuration.is_root = new.0.configuration.is_root;
            let [before, after] = [&old, &new]
                .map(|(root, reading)| Edition::new(&root.configuration, root.inputs(reading)?));
            // What fails on both sides, such as a missing --var-file, is not the old revision's fault.
            let after = after?;
            let prediction = Prediction::of([before.map_err(in_old_revision)?, after])?;
            unit.judge_revisions(&prediction);
            super::review::judge_withheld([&old, &new], unit);
            unit.admit(unverifiable::of_unit(new.0.unknown_changes(&old.0)));
            prediction.plan
        }
    };
    unit.admit(
        old.0
            .backend()
            .zip(new.0.backend())
            .and_then(|(old, new)| state_left_behind::moved(&old, &new)),
    );
    if let Some(getter) = &new.1.getter {
        new.0.locate_outside(getter, folder, &mut unit.findings);
    }
    if let Some(settings) = &new.0.unit {
        advise_on_source(&mut unit.findings, &UnitSource::of(settings, folder));
    }
    Ok(plan)
}

/// For a Terragrunt unit whose code is not at hand.
pub(super) fn out_of_reach(why: &str, root: &Root, unit: &mut Unit) -> Plan {
    let lacking = root.lacking();
    unit.admit(lacking.iter().map(|name| unverifiable::lacks_variable(name)));
    unit.admit(lacking.is_empty().then(|| unverifiable::out_of_reach(why)));
    unit.scope = "no code".to_owned();
    Plan::default()
}

/// `migrate` does not run on a Terragrunt unit, whose source has to serve other units too.
fn advise_on_source(findings: &mut [Finding], source: &UnitSource) {
    let folder = if let UnitSource::Folder(folder) = source { Some(shown(folder)) } else { None };
    for part in
        findings.iter_mut().flat_map(|finding| finding.message.remedies.iter_mut().flatten())
    {
        if let Part::Advice(Advice::Migrate(blocks)) = part {
            let blocks = std::mem::take(blocks);
            *part = Advice::MigrateSource { folder: folder.clone(), blocks }.into();
        }
    }
}
