//! Which files `migrate` may edit, where its `moved` blocks go, and what it leaves to the reader.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::base::address::moved_blocks;
use crate::base::paths::{data_folder, or_here};
use crate::base::words::{listed, shown};
use crate::fix::migrate::{EditRefusal, Migration, mentions};
use crate::host::disk::read_regular_file;
use crate::host::rewrite::FileChange;
use crate::lang::edit::files::Rewritten;
use crate::lang::load::{self, Dialect, SourceFile};

/// The folder that the user named. Its paths have their links followed.
#[derive(Clone)]
pub struct EditScope {
    given: PathBuf,
    folder: PathBuf,
    downloads: Option<PathBuf>,
    allows_outside: bool,
}

fn folder_of(file: &Path) -> &Path {
    file.parent().map_or(Path::new("."), or_here)
}

impl EditScope {
    pub fn of(dir: &Path, allows_outside: bool) -> anyhow::Result<Self> {
        let folder = dir.canonicalize().with_context(|| shown(dir))?;
        let downloads = data_folder(dir).join("modules").canonicalize().ok();
        Ok(Self { given: dir.to_owned(), folder, downloads, allows_outside })
    }

    pub fn edit_refusal(&self) -> EditRefusal {
        let scope = self.clone();
        Box::new(move |file| scope.refusal(file))
    }

    fn refusal(&self, file: &Path) -> Option<String> {
        let (real, name) = (file.canonicalize().ok()?, shown(file));
        let is_a_cache = |above: &Path| {
            above.ends_with(".terraform")
                || above.ends_with(".terragrunt-cache")
                || Some(above) == self.downloads.as_deref()
        };
        if real.ancestors().any(is_a_cache) {
            Some(format!(
                "{name} was downloaded, and guard never edits that. Copy the module into your own code"
            ))
        } else if file.is_symlink() {
            Some(format!(
                "{name} is a link, so other modules may share it and would get no moved blocks. Replace it with a copy"
            ))
        } else if !self.allows_outside && !real.starts_with(&self.folder) {
            Some(format!(
                "{name} lies outside this folder, so other roots may call it and would get no moved blocks. Run `migrate --all` above all its callers. Or name it with --block, and have each other caller run `diff --moved`"
            ))
        } else {
            None
        }
    }

    /// What the rewrite does not reach.
    pub fn cautions(&self, migration: &Migration, moved: &Path) -> Vec<String> {
        let folders: BTreeSet<&Path> =
            migration.files.iter().map(|file| folder_of(&file.path)).collect();
        let is_outside = |folder: &&&Path| {
            folder.canonicalize().is_ok_and(|real| !real.starts_with(&self.folder))
        };
        let mut cautions: Vec<String> = (folders.iter().filter(is_outside))
            .map(|folder| format!("{} lies outside this folder. Any other root that calls it needs its own moved blocks, from `diff --moved`, or its next plan destroys these objects.", shown(folder)))
            .collect();
        if !migration.moves.is_empty()
            && folder_of(moved).canonicalize().is_ok_and(|real| real != self.folder)
        {
            cautions.push(format!("{} is not in the module's folder, so no plan reads it. Copy it there before you plan.", shown(moved)));
        }
        cautions.extend(self.stale_tests(migration));
        cautions
    }

    pub fn stale_tests(&self, migration: &Migration) -> Vec<String> {
        let folders = migration.files.iter().map(|file| folder_of(&file.path));
        let tested: BTreeSet<PathBuf> = (folders.chain([&*self.given]))
            .flat_map(|folder| [folder.to_owned(), folder.join("tests")])
            .flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten())
            .map(|entry| PathBuf::from(shown(&entry.path())))
            .collect();
        tested.iter().filter_map(|file| stale_test(file, migration)).collect()
    }
}

fn stale_test(file: &Path, migration: &Migration) -> Option<String> {
    let name = shown(file);
    let kinds = [".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"];
    kinds.iter().find(|kind| name.ends_with(**kind))?;
    let text = SourceFile::decode(file, &read_regular_file(file).ok()?).text;
    let blocks = migration.migrated.iter().map(|migrated| &migrated.block.address);
    let named: BTreeSet<&String> = blocks.filter(|address| mentions(&text, address)).collect();
    (!named.is_empty()).then(|| {
        let named = listed(named.into_iter().cloned());
        format!("{name} names {named}, and guard does not edit tests. Write the new keys there.")
    })
}

/// When a file is written. Terraform refuses a move from an instance that is still declared, so in
/// this order a run that is killed between two files leaves code that cannot be applied. In any
/// other, it could leave a `for_each` with no `moved` blocks, which destroys the objects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WriteOrder {
    Moves,
    References,
    Blocks,
}

pub fn changes(
    migration: &Migration,
    moved: &Path,
    dialect: Dialect,
) -> anyhow::Result<Vec<(WriteOrder, FileChange)>> {
    let locations = migration.migrated.iter().flat_map(|migrated| &migrated.block.location);
    let with_blocks: BTreeSet<&String> = locations.map(|location| &location.file).collect();
    let order = |file: &Rewritten| {
        if with_blocks.contains(&shown(&file.path)) {
            WriteOrder::Blocks
        } else {
            WriteOrder::References
        }
    };
    let mut files: Vec<(WriteOrder, Rewritten)> =
        migration.files.iter().map(|file| (order(file), file.clone())).collect();
    let mut created = Vec::new();
    let targets =
        if migration.moves.is_empty() { Vec::new() } else { moved_files(moved, dialect)? };
    let blocks = moved_blocks(&migration.moves);
    for path in targets {
        ensure!(
            !path.is_symlink(),
            "{}: it is a link, so other modules may share it. Name another file with --moved.",
            shown(&path)
        );
        let Ok(real) = path.canonicalize() else {
            let is_crlf =
                migration.files.iter().all(|file| file.old.iter().any(|old| old.contains("\r\n")));
            let text = if is_crlf { blocks.replace('\n', "\r\n") } else { blocks.clone() };
            created.push((WriteOrder::Moves, FileChange::of_text(&path, None, &text)?));
            continue;
        };
        let is_this = |file: &Rewritten| file.path.canonicalize().is_ok_and(|own| own == real);
        if let Some((order, file)) = files.iter_mut().find(|(_, file)| is_this(file)) {
            *order = WriteOrder::Moves;
            file.append(&blocks);
        } else {
            let bytes = read_regular_file(&path).with_context(|| shown(&path))?;
            let old = SourceFile::decode(&path, &bytes).text;
            let mut file = Rewritten { path, new: old.clone(), old: Some(old) };
            file.append(&blocks);
            files.push((WriteOrder::Moves, file));
        }
    }
    let edited = files.iter().map(|(order, file)| {
        Ok((*order, FileChange::of_text(&file.path, file.old.as_deref(), &file.new)?))
    });
    edited.chain(created.into_iter().map(Ok)).collect()
}

/// OpenTofu reads `x.tofu` in place of `x.tf`, so where both are read, both get the blocks.
fn moved_files(path: &Path, dialect: Dialect) -> anyhow::Result<Vec<PathBuf>> {
    let [native, twin] = ["tf", "tofu"].map(|extension| path.with_extension(extension));
    let (name, is_tofu) = (shown(path), dialect == Dialect::OpenTofu);
    ensure!(
        load::is_terraform_file(path)
            && (path == native || (path == twin && is_tofu))
            && !SourceFile::new(name.clone(), String::new()).is_override(),
        "{name}: a plan would not read moved blocks there. Name a plain .tf file."
    );
    Ok(match (native.exists(), twin.exists()) {
        (true, true) => vec![native, twin],
        (false, true) if !is_tofu => vec![native, twin],
        (false, true) => vec![twin],
        (true, false) => vec![native],
        (false, false) => vec![path.to_owned()],
    })
}

#[test]
fn moves_are_written_first_and_the_blocks_last() {
    use crate::host::disk::Disk;
    use crate::lang::load::{Configuration, Overrides};
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    let block = "variable \"names\" { default = [\"a\"] }\nresource \"t\" \"u\" {\n  count = length(var.names)\n  name = var.names[count.index]\n}\n";
    fs::write(dir.join("a.tf"), block).unwrap();
    fs::write(dir.join("b.tf"), "output \"first\" { value = t.u[0].name }\n").unwrap();
    let mut changes = crate::lang::eval::with_deep_stack(|| {
        let overrides = Overrides { dialect: None, is_root: true };
        let code =
            Configuration::load(std::sync::Arc::new(Disk::around(dir)), dir, overrides).unwrap();
        let migration =
            crate::fix::migrate::migrate(&code, &Default::default(), &Default::default());
        changes(&migration.unwrap(), &dir.join("moved.tf"), code.dialect).unwrap()
    });
    changes.sort_by_key(|(order, _)| *order);
    let names = changes.iter().map(|(_, change)| change.path.file_name().unwrap());
    assert_eq!(names.collect::<Vec<_>>(), ["moved.tf", "b.tf", "a.tf"]);
}
