//! Which files of a folder make up its module, and reading them.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::definitions::Builder;
use super::{Dialect, Files, Module, SourceFile};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::lang::syntax;

pub const NO_FILES: &str = "it holds no .tf, .tf.json, .tofu or .tofu.json file";
const ONLY_TOFU: &str = "it holds only .tofu files, which Terraform ignores. Pass --cli tofu.";

/// What a file's name says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FileName<'a> {
    stem: &'a str,
    pub is_tofu: bool,
    is_json: bool,
}

impl<'a> FileName<'a> {
    /// As in Terraform, hidden files are editors' business. Their `x.tf~` and `#x.tf#` end wrongly.
    pub fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
        let native = name.strip_suffix(".json");
        let (stem, extension) = native.unwrap_or(name).rsplit_once('.')?;
        let is_tofu = extension == "tofu";
        (is_tofu || extension == "tf").then_some(Self { stem, is_tofu, is_json: native.is_some() })
    }

    fn is_override(self) -> bool {
        self.stem == "override" || self.stem.ends_with("_override")
    }
}

/// It goes by the name alone.
pub fn is_terraform_file(path: &Path) -> bool {
    FileName::of(path).is_some()
}

/// Its name without the ending, if it is a file of variables.
pub fn tfvars_name(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".json").unwrap_or(name).strip_suffix(".tfvars")
}

/// False where the folder is missing or has no Terraform file, as before a module was written.
pub fn holds_module(files: &dyn Files, folder: &Path) -> bool {
    match files.list(folder) {
        Ok(entries) => {
            entries.iter().any(|entry| !entry.is_folder && is_terraform_file(&entry.path))
        }
        Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    }
}

/// Terraform ignores `x.tofu`, and OpenTofu reads it in place of `x.tf`.
fn keep_chosen<T>(files: &mut Vec<T>, path_of: fn(&T) -> &Path, dialect: Dialect) {
    let names = || files.iter().map(|file| FileName::of(path_of(file)));
    let all: HashSet<FileName> = names().flatten().collect();
    let is_chosen = |name: FileName| match dialect {
        Dialect::Terraform => !name.is_tofu,
        Dialect::OpenTofu => name.is_tofu || !all.contains(&FileName { is_tofu: true, ..name }),
    };
    let verdicts: Vec<bool> = names().map(|name| name.is_none_or(is_chosen)).collect();
    drop(all);
    let mut verdicts = verdicts.into_iter();
    files.retain(|_| verdicts.next().unwrap_or(true));
}

impl SourceFile {
    pub fn is_override(&self) -> bool {
        FileName::of(Path::new(&self.name)).is_some_and(FileName::is_override)
    }
}

impl Module {
    /// `Err` if the folder or one of its files cannot be read, or it has none.
    pub fn load(
        files: &dyn Files,
        folder: &Path,
        dialect: Dialect,
    ) -> Result<(Self, Vec<Failure>), Failure> {
        let mut entries = files.list(folder).map_err(|error| Failure::of(shown(folder), error))?;
        entries.retain(|entry| !entry.is_folder && is_terraform_file(&entry.path));
        let cause = if entries.is_empty() { NO_FILES } else { ONLY_TOFU };
        keep_chosen(&mut entries, |entry| &entry.path, dialect);
        if entries.is_empty() {
            return Err(Failure::of(shown(folder), cause));
        }
        let sources = entries.iter().map(|entry| match files.read(&entry.path) {
            Ok(bytes) => Ok(SourceFile::decode(&entry.path, &bytes)),
            Err(error) => Err(Failure::of(shown(&entry.path), error)),
        });
        Ok(Self::parse(folder.to_owned(), sources.collect::<Result<_, _>>()?, dialect))
    }

    /// A file that does not parse is left out, and is among the failures.
    pub fn parse(
        folder: PathBuf,
        mut files: Vec<SourceFile>,
        dialect: Dialect,
    ) -> (Self, Vec<Failure>) {
        keep_chosen(&mut files, |file| Path::new(&file.name), dialect);
        files.sort_by_cached_key(|file| (file.is_override(), file.name.clone()));
        let mut builder = Builder::new(&files, dialect);
        for (file, number) in files.iter().zip(0..) {
            let parse = if file.is_json() { syntax::parse_json } else { syntax::parse_native };
            match parse(&file.text, number) {
                Ok(parsed) => builder.add_file(parsed, file.is_override()),
                Err(error) => builder.failures.push(file.failure(error.offset, error.cause)),
            }
        }
        let Builder { module, failures, .. } = builder;
        (Self { folder, files, ..module }, failures)
    }
}
