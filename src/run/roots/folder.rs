//! What one folder of code calls and reads. Only this is kept of it, however many there are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::address::is_local_source;
use crate::host::paths::real;
use crate::host::recorder::Recorder;
use crate::lang::eval::terragrunt;
use crate::lang::load::{Dialect, Files, Kind, Module, Source};
use crate::run::root::UnitSource;

#[derive(Clone, Default)]
pub struct Folder {
    pub calls: Vec<PathBuf>,
    /// A unit's source, where it is read from another revision.
    pub pinned: Option<PathBuf>,
    /// Its code and its Terragrunt settings, through any links.
    pub files: Vec<PathBuf>,
    pub included: Vec<PathBuf>,
    /// It may call a function that reads other files.
    pub reads_files: bool,
    pub is_unit: bool,
    /// It has code, or a source. One that cannot be read counts, so that it is reported.
    pub may_be_root: bool,
    pub looks_like_root: bool,
}

impl Folder {
    pub fn read(below: Arc<dyn Files>, path: &Path) -> Self {
        let recorder = Recorder::over(below.clone());
        let (files, mut folder): (Arc<dyn Files>, _) = (recorder.clone(), Self::default());
        let code = Module::load(&*files, path, Dialect::of(&*below, path));
        folder.may_be_root = code.is_ok() || crate::lang::load::holds_module(&*below, path);
        if let Ok((module, _)) = code {
            let sources =
                module.all(Kind::Module).filter_map(|call| Source::plain(call, &module).address);
            let called = sources
                .filter(|source| is_local_source(source))
                .map(|source| path.join(source.replace('\\', "/")));
            folder.calls =
                called.map(|called| real(&below.enter_module(&called).unwrap_or(called))).collect();
            folder.reads_files = module.files.iter().any(|file| may_read_files(&file.text));
            folder.looks_like_root = module.looks_like_root(&*below);
        }
        if terragrunt::is_in(&*below, path) {
            let settings = terragrunt::read(&files, path);
            folder.may_be_root |=
                settings.as_ref().map_or(true, |settings| settings.source.is_some());
            (folder.is_unit, folder.looks_like_root) = (true, true);
            for settings in settings.iter() {
                match UnitSource::of(settings, path) {
                    UnitSource::Folder(source) => folder
                        .calls
                        .extend(Some(real(&source)).filter(|source| *source != real(path))),
                    UnitSource::Pinned(source, _) => folder.pinned = Some(real(&source)),
                    _ => {}
                }
                folder.included = settings.included.iter().map(|file| real(file)).collect();
                folder.files.extend(settings.var_files.iter().map(|(file, _)| real(file)));
            }
        }
        folder.files.extend(recorder.take().files);
        folder
    }
}

/// All those functions have `file` in their names.
fn may_read_files(code: &str) -> bool {
    code.match_indices("file").any(|(at, _)| {
        code[at..].trim_start_matches(char::is_alphanumeric).trim_start().starts_with('(')
    })
}
