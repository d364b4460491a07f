//! Reads trees and files from one `git cat-file` process, each only when it is asked for.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;

use foldhash::HashMap;

use crate::lang::load::files::{MAX_FILE_BYTES, too_large};

#[derive(Clone, Copy, PartialEq)]
pub enum ObjectKind {
    Folder,
    File,
    Link,
    Submodule,
}

#[derive(Clone)]
pub struct GitObject {
    pub mode: ObjectKind,
    pub id: String,
}

pub type Tree = BTreeMap<String, GitObject>;

pub struct Git {
    process: Child,
    answers: BufReader<ChildStdout>,
    trees: HashMap<String, Arc<Tree>>,
}

fn command(repository: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(repository).stdin(Stdio::null()).stderr(Stdio::null());
    // Git sets these for a hook, and they may be relative to another folder.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

/// `Err` holds git's complaint, if it cannot read the repository at all.
pub fn is_shallow(repository: &Path) -> Result<bool, String> {
    let mut command = command(repository);
    command.args(["rev-parse", "--is-shallow-repository"]).stderr(Stdio::piped());
    let output = command.output().map_err(|error| error.to_string())?;
    if output.status.success() {
        return Ok(output.stdout.starts_with(b"true"));
    }
    Err(String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// The settings by which git decides which files it stores with LF and checks out with CRLF.
pub struct LineEnds {
    /// For a file with no attributes. Git for Windows does so by default.
    converts_all: bool,
    /// For a file whose attributes say that it is text, and no more.
    converts_text: bool,
}

impl LineEnds {
    pub fn of(repository: &Path) -> Self {
        let setting =
            |arguments: &[&str]| answer(command(repository).arg("config").args(arguments));
        let converts_all = setting(&["--bool", "core.autocrlf"]).trim() == "true";
        let converts_text = match setting(&["core.eol"]).trim() {
            "crlf" => true,
            "lf" => false,
            _ => cfg!(windows),
        };
        let converts_text = converts_text && setting(&["core.autocrlf"]).trim() != "input";
        Self { converts_all, converts_text: converts_all || converts_text }
    }

    pub fn are_converted(&self, repository: &Path, file: &Path) -> bool {
        let mut command = command(repository);
        command.args(["-c", "core.fsmonitor=", "check-attr", "-z", "text", "eol", "--"]);
        // For each attribute: the path, its name and its value.
        let answer = answer(command.arg(relative(repository, file)));
        match Vec::from_iter(answer.split('\0').skip(2).step_by(3))[..] {
            ["unset", _] | [_, "lf"] => false,
            [_, "crlf"] => true,
            ["set" | "auto", _] => self.converts_text,
            _ => self.converts_all,
        }
    }
}

/// Empty if git fails.
fn answer(command: &mut Command) -> String {
    let output = command.output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&output).into_owned()
}

/// Git for Windows does not take a real path, which starts with `\\?\`.
fn relative(repository: &Path, file: &Path) -> PathBuf {
    Path::new(".").join(file.strip_prefix(repository).unwrap_or(file))
}

/// Whether any commit up to the present one holds the path, which may be gone by now.
pub fn was_committed(path: &Path) -> bool {
    let arguments = ["--literal-pathspecs", "rev-list", "--max-count=1", "HEAD", "--"];
    !answer(command(Path::new(".")).args(arguments).arg(path)).is_empty()
}

/// The last commit that the revision and `HEAD` share.
pub fn merge_base(repository: &Path, revision: &str) -> Option<String> {
    let commit =
        answer(command(repository).args(["merge-base", "--end-of-options", revision, "HEAD"]));
    Some(commit.trim().to_owned()).filter(|commit| !commit.is_empty())
}

/// Whether the revision has commits that `HEAD` lacks.
pub fn is_ahead(repository: &Path, revision: &str) -> bool {
    command(repository)
        .args(["merge-base", "--is-ancestor", "--end-of-options", revision, "HEAD"])
        .status()
        .is_ok_and(|status| status.code() == Some(1))
}

/// Those that git does not ignore, also the deleted ones that it still tracks, with whether it tracks each.
pub fn working_files(repository: &Path) -> io::Result<Vec<(PathBuf, bool)>> {
    let listed = words(command(repository).args([
        "-c",
        "core.fsmonitor=",
        "ls-files",
        "-z",
        "-t",
        "--cached",
        "--others",
        "--exclude-standard",
    ]))?;
    Ok(listed
        .iter()
        .filter_map(|line| line.split_once(' '))
        .map(|(tag, path)| (repository.join(path), tag != "?"))
        .filter(|(path, _)| !super::pre_commit::hides(path))
        .collect())
}

/// From a tree to the tracked working files: each one's path before and after. They differ for a rename.
pub fn changes(repository: &Path, tree: &GitObject) -> io::Result<Vec<[Option<PathBuf>; 2]>> {
    let flags = [
        "-c",
        "core.fsmonitor=",
        "diff",
        "--no-ext-diff",
        "--no-textconv",
        "--no-relative",
        "--ignore-submodules=untracked",
        "--name-status",
        "-M",
        "-z",
    ];
    let (mut words, mut changes) =
        (words(command(repository).args(flags).args([&tree.id, "--"]))?.into_iter(), Vec::new());
    while let Some(status) = words.next() {
        let path = words.next().map(|path| repository.join(path));
        changes.push(match status.chars().next() {
            Some('A') => [None, path],
            Some('D') => [path, None],
            Some('R') => [path, words.next().map(|path| repository.join(path))],
            _ => [path.clone(), path],
        });
    }
    Ok(changes)
}

fn words(command: &mut Command) -> io::Result<Vec<String>> {
    let output = command.stderr(Stdio::piped()).output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout)
            .split_terminator('\0')
            .map(str::to_owned)
            .collect()),
        false => Err(io::Error::other(format!(
            "git failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}

pub fn is_ignored(repository: &Path, file: &Path) -> bool {
    let mut command = command(repository);
    command.args(["-c", "core.fsmonitor=", "check-ignore", "--quiet", "--"]);
    command.arg(relative(repository, file)).status().is_ok_and(|status| status.success())
}

impl Git {
    pub fn start(repository: &Path) -> io::Result<Self> {
        let mut command = command(repository);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn()?;
        let answers = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, answers, trees: HashMap::default() })
    }

    /// The revision travels on standard input, where nothing is an option.
    pub fn top_of(&mut self, revision: &str) -> Option<GitObject> {
        if revision.is_empty() || revision.contains(char::is_control) {
            return None;
        }
        let (id, _) = self.ask(&format!("{revision}^{{tree}}")).ok()?;
        Some(GitObject { mode: ObjectKind::Folder, id })
    }

    pub fn content(&mut self, object: &GitObject) -> io::Result<Vec<u8>> {
        Ok(self.ask(&object.id)?.1)
    }

    pub fn tree(&mut self, folder: &GitObject) -> io::Result<Arc<Tree>> {
        if folder.mode != ObjectKind::Folder {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        if let Some(tree) = self.trees.get(&folder.id) {
            return Ok(tree.clone());
        }
        let tree = parse_tree(&self.content(folder)?, folder.id.len() / 2);
        let tree = Arc::new(tree.ok_or_else(|| io::Error::other("git holds a damaged tree"))?);
        self.trees.insert(folder.id.clone(), tree.clone());
        Ok(tree)
    }

    /// An object's id and its content.
    fn ask(&mut self, name: &str) -> io::Result<(String, Vec<u8>)> {
        let questions = self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        questions.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let words: Vec<&str> = header.split_whitespace().collect();
        let found = match words[..] {
            [id, _, size] => size.parse::<u64>().ok().map(|size| (id, size)),
            _ => None,
        };
        let (id, size) = found.ok_or_else(|| {
            io::Error::other("git cannot read it. If the clone is partial, fetch the revision")
        })?;
        // A line break follows the content.
        let mut answer = self.answers.by_ref().take(size.saturating_add(1));
        if size > MAX_FILE_BYTES {
            io::copy(&mut answer, &mut io::sink())?;
            return Err(too_large());
        }
        let mut content = vec![0; size as usize + 1];
        answer.read_exact(&mut content)?;
        content.pop();
        Ok((id.to_owned(), content))
    }
}

impl Drop for Git {
    /// Waiting closes git's input, at which it ends.
    fn drop(&mut self) {
        self.process.wait().ok();
    }
}

/// Each entry is `MODE NAME`, a zero byte, and the id in binary.
fn parse_tree(mut rest: &[u8], id_bytes: usize) -> Option<Tree> {
    let mut tree = Tree::new();
    while !rest.is_empty() {
        let (head, tail) = rest.split_at_checked(memchr::memchr(0, rest)?)?;
        let (id, tail) = tail.get(1..)?.split_at_checked(id_bytes)?;
        rest = tail;
        let head = String::from_utf8_lossy(head);
        let (mode, name) = head.split_once(' ')?;
        let mode = match mode.trim_start_matches('0') {
            "40000" => ObjectKind::Folder,
            "120000" => ObjectKind::Link,
            "160000" => ObjectKind::Submodule,
            _ => ObjectKind::File,
        };
        let id = id.iter().fold(String::new(), |mut text, byte| {
            write!(text, "{byte:02x}").ok();
            text
        });
        tree.insert(name.to_owned(), GitObject { mode, id });
    }
    Some(tree)
}
