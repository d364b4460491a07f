//! `diff`: judges a change from the code alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::code::Reading;
use super::fix_files::FixFiles;
use super::policies::Policies;
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::change::model::Plan;
use crate::host::disk::Disk;
use crate::host::revision::Revision;
use crate::judge::blocks::{self, Edition, in_old_revision};
use crate::judge::finding::Judgement;
use crate::lang::eval;
use crate::lang::load::{self, Configuration, Files};
use crate::policy::list::Audit;
use crate::policy::{self, Decision, Policy, Unit};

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
        let file = self.policies.settings(self.folder)?;
        // The fingerprints in the settings may be meant for `check`, which sees more.
        let policy = self.policies.of_root(&file, Some(self.folder), Audit::None);
        let decision = match eval::with_deep_stack(|| self.judge(&policy)) {
            Ok((judgement, plan)) => {
                let mut decision = policy::decide([Unit { plan: None, policy, judgement }]);
                self.fix_files.write(&mut decision, &plan, self.reading.cli.as_deref());
                decision
            }
            Err(failure) => policy::decide([Unit::failed(failure)]),
        };
        Ok(Decision { subject: shown(self.folder), ..decision })
    }

    fn judge(&self, policy: &Policy) -> Result<(Judgement, Plan), Failure> {
        let Self { folder, reading, .. } = self;
        let new = reading.load(Arc::new(Disk::around(folder)), folder)?;
        let old = match &self.base {
            Base::Folder(old) => {
                reading.load(Arc::new(Disk::around(old)), old).map_err(in_old_revision)?
            }
            Base::Revision(name) => {
                let files: Arc<dyn Files> = Arc::new(Revision::open(folder, name)?);
                match load::holds_module(&*files, folder) {
                    true => reading.load(files, folder).map_err(in_old_revision)?,
                    false => Configuration::empty(files, folder),
                }
            }
        };
        // A copy of the old code may lack the lock file or the state that marks a root.
        let old = Configuration { is_root: new.is_root, ..old };
        reading.check_declared(&[&old, &new])?;
        let [before, after] = [&old, &new]
            .map(|configuration| Edition::new(configuration, reading.inputs(configuration)?));
        // What fails on both sides, such as a missing --var-file, is not the old revision's fault.
        let after = after?;
        let verdict =
            blocks::judge([before.map_err(in_old_revision)?, after], &policy.options, policy)?;
        Ok((verdict.judgement, verdict.plan))
    }
}
