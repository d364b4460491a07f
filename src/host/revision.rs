//! The files of a git revision, under the paths that they have on disk.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::disk::Disk;
use super::git::{self, Git, GitObject, LineEnds, ObjectKind};
use super::paths::{Anchor, MOST_LINKS, real, repository_around};
use crate::base::failure::Failure;
use crate::base::paths::{data_folder, normalized};
use crate::base::words::{quoted, shown, visible};
use crate::lang::load::detect::ROOT_FILES;
use crate::lang::load::files::{not_regular, outside};
use crate::lang::load::{Entry, Files};

const SINCE_BRANCHING: &str = "...";
const DEEPEN: &str =
    "run `git fetch --unshallow`, or set `fetch-depth: 0` on GitHub's checkout action.";

pub struct Revision {
    anchor: Anchor,
    working_folder: PathBuf,
    pub repository: PathBuf,
    pub top: GitObject,
    git: Arc<Mutex<Git>>,
    /// If they are known, the real paths at which the working files differ. The rest is read from disk.
    pub changed: Option<Arc<BTreeSet<PathBuf>>>,
    /// What no revision can hold comes from the disk: the downloads of `init`, and the root
    /// module's tfvars, lock and state files where git ignores them.
    untracked: Vec<PathBuf>,
    disk: Disk,
    line_ends: Arc<OnceLock<LineEnds>>,
}

enum Place {
    /// With its real path.
    Tracked(PathBuf, GitObject),
    Disk,
}

impl Revision {
    pub fn open(folder: &Path, revision: &str) -> Result<Self, Failure> {
        let failure = |cause: String| Failure::of(shown(folder), cause);
        let instead = "or compare with another folder by --old";
        let (anchor, is_since_branching) =
            (Anchor::new(folder), revision.contains(SINCE_BRANCHING));
        let repository = repository_around(&anchor.real).map(Path::to_owned).ok_or_else(|| {
            failure(format!("it is not in a git repository. Run guard in a clone, {instead}."))
        })?;
        let mut git = Git::start(&repository).map_err(|error| {
            failure(format!("git could not be started ({error}). Install it, {instead}."))
        })?;
        // As for git, a side that is left out is HEAD.
        let range = revision.split_once(SINCE_BRANCHING).or_else(|| revision.split_once(".."));
        let [revision, end] = range.map_or([revision, "HEAD"], |(start, end)| {
            [start, end].map(|side| if side.is_empty() { "HEAD" } else { side })
        });
        if end != "HEAD"
            && git
                .top_of(end)
                .is_none_or(|end| git.top_of("HEAD").is_none_or(|head| head.id != end.id))
        {
            return Err(failure(format!(
                "the new side is always the working files, so a range must end at HEAD. Check out {} first.",
                quoted(end)
            )));
        }
        let top = git.top_of(revision).ok_or_else(|| failure(unknown(&repository, revision)))?;
        let unrelated = |named| {
            failure(format!(
                "git finds no commit that {} and HEAD share. If the clone is shallow, {DEEPEN}",
                quoted(named)
            ))
        };
        let base = is_since_branching.then_some(revision).map(|named| {
            git::merge_base(&repository, named)
                .and_then(|commit| git.top_of(&commit))
                .ok_or_else(|| unrelated(named))
        });
        let whole = Self {
            untracked: Vec::new(),
            working_folder: real(Path::new(".")),
            line_ends: Arc::default(),
            top: base.unwrap_or(Ok(top))?,
            git: Arc::new(Mutex::new(git)),
            changed: None,
            disk: Disk::around(folder),
            anchor,
            repository,
        };
        Ok(whole.for_root(folder))
    }

    /// For the summary, if commits of the revision itself would look undone.
    pub fn caution(&self, name: &str) -> Option<String> {
        let is_from_tip = !name.contains(SINCE_BRANCHING);
        let name = name.split("..").next().unwrap_or(name);
        let is_behind = is_from_tip && git::is_ahead(&self.repository, name);
        is_behind.then(|| format!(". This branch is behind {0}, whose newer changes count as undone: `--base {0}...` leaves those out", visible(name)))
    }

    /// The same revision for another root module of the repository.
    pub fn for_root(&self, folder: &Path) -> Self {
        let anchor = Anchor::new(folder);
        let mut opened = Self {
            untracked: vec![normalized(&data_folder(&anchor.real)), real(&data_folder(folder))],
            anchor,
            working_folder: self.working_folder.clone(),
            line_ends: self.line_ends.clone(),
            repository: self.repository.clone(),
            top: self.top.clone(),
            git: self.git.clone(),
            changed: self.changed.clone(),
            disk: Disk::around(folder),
        };
        // A data folder that holds the module would put the disk in place of the revision.
        opened.untracked.retain(|data| !opened.anchor.real.starts_with(data));
        opened.untracked.extend(opened.ignored_inputs());
        opened
    }

    fn ignored_inputs(&self) -> Vec<PathBuf> {
        let entries = self.disk.list(&self.anchor.real).unwrap_or_default();
        let is_input = |file: &PathBuf| {
            let name = file.to_string_lossy();
            ROOT_FILES.iter().any(|sign| file.ends_with(sign))
                || name.ends_with(".tfvars")
                || name.ends_with(".tfvars.json")
        };
        let files = entries.into_iter().map(|entry| entry.path).filter(is_input);
        files
            .filter(|file| self.find(file).is_err() && git::is_ignored(&self.repository, file))
            .collect()
    }

    fn git(&self) -> MutexGuard<'_, Git> {
        self.git.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Follows a path as the system would in a checkout of the revision.
    fn find(&self, path: &Path) -> io::Result<Place> {
        let mut rest = match path.strip_prefix(&self.anchor.given) {
            Ok(inner) => self.anchor.real.join(inner),
            Err(_) => self.working_folder.join(path),
        };
        let (mut reached, mut links) = (PathBuf::new(), 0);
        // The objects from the top of the repository down to `reached`; none while outside it.
        let mut trail: Vec<GitObject> = Vec::new();
        loop {
            let mut components = rest.components();
            let Some(component) = components.next() else { break };
            let mut after = components.as_path().to_owned();
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    reached.pop();
                    trail.pop();
                }
                Component::Prefix(_) | Component::RootDir => {
                    reached.push(component);
                    trail.clear();
                }
                Component::Normal(name) => {
                    reached.push(name);
                    let whole = normalized(&reached.join(&after));
                    if self.untracked.iter().any(|untracked| whole.starts_with(untracked))
                        && links == 0
                    {
                        return Ok(Place::Disk);
                    }
                    match trail.last() {
                        None => reached = real(&reached),
                        Some(folder) => {
                            let object = self.child(folder, &name.to_string_lossy())?;
                            if object.mode == ObjectKind::Link {
                                links += 1;
                                let target = self.git().content(&object)?;
                                after = Path::new(&*String::from_utf8_lossy(&target)).join(after);
                                reached.pop();
                            } else {
                                trail.push(object);
                            }
                        }
                    }
                }
            }
            if links > MOST_LINKS {
                return Err(io::Error::other("its links form a loop"));
            }
            if trail.is_empty()
                && let Ok(inner) = reached.strip_prefix(&self.repository)
            {
                after = inner.join(after);
                reached = self.repository.clone();
                trail.push(self.top.clone());
            }
            rest = after;
        }
        Ok(Place::Tracked(reached, trail.pop().ok_or_else(outside)?))
    }

    /// Line ends reach keys through heredocs and `file()`, so they must match the working files'.
    fn as_checked_out(&self, file: &Path, stored: Vec<u8>) -> Vec<u8> {
        let line_ends = || self.line_ends.get_or_init(|| LineEnds::of(&self.repository));
        let is_converted = memchr::memchr2(b'\r', 0, &stored).is_none()
            // A working copy that was saved with LF keeps it, whatever git would do.
            && self.disk.read(file).ok().is_none_or(|working| working.contains(&b'\r'))
            && line_ends().are_converted(&self.repository, file);
        if !is_converted {
            return stored;
        }
        stored.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(b"\r\n".as_slice())
    }

    fn child(&self, folder: &GitObject, name: &str) -> io::Result<GitObject> {
        match self.git().tree(folder)?.get(name) {
            None => Err(io::Error::new(ErrorKind::NotFound, "the revision does not hold it")),
            Some(object) if object.mode == ObjectKind::Submodule => Err(io::Error::new(
                ErrorKind::PermissionDenied,
                "it is in a git submodule, of which the revision holds no file",
            )),
            Some(object) => Ok(object.clone()),
        }
    }
}

impl Files for Revision {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let Place::Tracked(real_folder, object) = self.find(folder)? else {
            return self.disk.list(folder);
        };
        let tree = self.git().tree(&object)?;
        let tracked = tree.iter().map(|(name, object)| {
            let path = folder.join(name);
            let is_folder = match object.mode {
                ObjectKind::Folder | ObjectKind::Submodule => true,
                ObjectKind::File => false,
                ObjectKind::Link => {
                    matches!(self.find(&path), Ok(Place::Tracked(_, to)) if to.mode == ObjectKind::Folder)
                }
            };
            Entry { path, is_folder }
        });
        let here = self.untracked.iter().filter(|path| path.parent() == Some(&real_folder));
        let untracked = here.filter(|path| path.exists()).filter_map(|path| {
            Some(Entry { path: folder.join(path.file_name()?), is_folder: path.is_dir() })
        });
        let mut entries: Vec<Entry> = tracked.chain(untracked).collect();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Ok(entries)
    }

    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        super::disk::read_anywhere(self, file)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        match self.find(file)? {
            Place::Disk => self.disk.read(file),
            Place::Tracked(real_file, object) if object.mode == ObjectKind::File => {
                let is_unchanged =
                    self.changed.as_ref().is_some_and(|changed| !changed.contains(&real_file));
                if let Some(Ok(bytes)) =
                    is_unchanged.then(|| super::disk::read_regular_file(&real_file))
                {
                    return Ok(bytes);
                }
                let stored = self.git().content(&object)?;
                Ok(self.as_checked_out(&real_file, stored))
            }
            Place::Tracked(..) => Err(not_regular()),
        }
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        match self.find(folder)? {
            Place::Disk => self.disk.enter_module(folder),
            Place::Tracked(real_folder, _) => Ok(self.anchor.spell(&real_folder)),
        }
    }
}

fn unknown(repository: &Path, revision: &str) -> String {
    let revision = quoted(revision);
    match git::is_shallow(repository) {
        Ok(true) => format!(
            "this is a shallow clone, and it lacks the revision {revision}. Run `git fetch \
             --unshallow --tags`, or set `fetch-depth: 0` on GitHub's checkout action."
        ),
        Ok(false) => format!(
            "git knows no revision {revision}. Check its spelling, or fetch it with `git fetch`."
        ),
        Err(complaint) => format!("git cannot read the repository: {complaint}"),
    }
}
