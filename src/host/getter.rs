//! `--get`: has the user's CLI download modules into a scratch folder, each source and version once.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::disk::Disk;
use super::interrupts::Interrupts;
use super::paths::real;
use crate::base::address::Quoted;
use crate::base::paths::{data_folder, normalized};
use crate::lang::load::{Dialect, Entry, Files};
use crate::lang::syntax::is_identifier;

const CALL: &str = "wanted";

type Download = Arc<OnceLock<Result<Vec<Record>, String>>>;

pub struct Getter {
    cli: Option<PathBuf>,
    scratch: TempDir,
    /// The processes that write there.
    running: Arc<Mutex<BTreeSet<u32>>>,
    downloads: Mutex<HashMap<(String, String), Download>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Vec<Record>,
}

/// An entry of `modules.json`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Record {
    key: String,
    source: String,
    #[serde(default)]
    version: String,
    pub dir: PathBuf,
}

impl Getter {
    pub fn new(cli: Option<&Path>) -> io::Result<Self> {
        let cli = cli.map(|cli| {
            if cli.components().count() > 1 { std::path::absolute(cli) } else { Ok(cli.to_owned()) }
        });
        let interrupts = Interrupts::hold()?;
        let (scratch, running) = (tempfile::tempdir()?, Arc::default());
        let (folder, processes) = (scratch.path().to_owned(), Arc::clone(&running));
        std::thread::spawn(move || clean_up_on(interrupts, &folder, &processes));
        Ok(Self { cli: cli.transpose()?, scratch, running, downloads: Mutex::default() })
    }

    pub fn holds(&self, file: &Path) -> bool {
        real(file).starts_with(real(self.scratch.path()))
    }

    /// The module first, and then those in it, as if the call had this key.
    pub fn get(
        &self,
        key: &str,
        source: &str,
        version: &str,
        dialect: Dialect,
    ) -> Result<Vec<Record>, String> {
        let download = self
            .downloads
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((source.to_owned(), version.to_owned()))
            .or_default()
            .clone();
        let records = download
            .get_or_init(|| {
                self.download(source, version, dialect).map_err(|error| error.to_string())
            })
            .clone()?;
        Ok(records
            .into_iter()
            .map(|record| Record { key: record.key.replacen(CALL, key, 1), ..record })
            .collect())
    }

    fn download(&self, source: &str, version: &str, dialect: Dialect) -> io::Result<Vec<Record>> {
        let folder = tempfile::tempdir_in(&self.scratch)?.keep();
        let mut complaints = String::new();
        // The second try also passes what the first showed the module to need.
        for _ in 0..2 {
            std::fs::write(folder.join("main.tf"), caller(source, version, &complaints))?;
            let output = self.run(&folder, dialect)?;
            complaints = String::from_utf8_lossy(&output.stderr).into_owned();
            // A unit's source is a root module, and so may import. The download is whole all the same.
            let mut errors =
                complaints.lines().filter(|line| line.starts_with("Error: ")).peekable();
            if output.status.success()
                || (errors.peek().is_some() && errors.all(|line| line.contains("import")))
            {
                let Manifest { mut modules } = serde_json::from_slice(&std::fs::read(
                    folder.join(".terraform/modules/modules.json"),
                )?)?;
                modules.retain(|record| !record.key.is_empty());
                modules.iter_mut().for_each(|record| record.dir = folder.join(&record.dir));
                modules.sort_by(|one, other| one.key.cmp(&other.key));
                return Ok(modules);
            }
        }
        // The rest of what it says may quote the credentials in a source.
        let summary = complaints
            .lines()
            .find_map(|line| line.strip_prefix("Error: "))
            .unwrap_or("The CLI failed");
        Err(io::Error::other(format!("{summary}. `terraform get` there says more")))
    }

    fn run(&self, folder: &Path, dialect: Dialect) -> io::Result<Output> {
        let run = |program: &Path| {
            let mut command = Command::new(program);
            command.args(["get", "-no-color"]).current_dir(folder).stdin(Stdio::null());
            command.env("CHECKPOINT_DISABLE", "1").env("GIT_TERMINAL_PROMPT", "0");
            // Git sets the last three for a hook, and they would point a clone at the user's repository.
            ["TF_DATA_DIR", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]
                .iter()
                .for_each(|name| _ = command.env_remove(name));
            let running = || self.running.lock().unwrap_or_else(PoisonError::into_inner);
            let mut processes = running();
            let started = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
            processes.extend(started.iter().map(Child::id));
            drop(processes);
            let output = started.and_then(|child| {
                let process = child.id();
                (child.wait_with_output(), running().remove(&process)).0
            });
            output.map_err(|error| {
                io::Error::other(format!(
                    "{} could not be run ({error}). Name the program with --cli",
                    program.display()
                ))
            })
        };
        match (&self.cli, dialect) {
            (Some(cli), _) => run(cli),
            (None, Dialect::OpenTofu) => run(Path::new("tofu")),
            (None, Dialect::Terraform) => run(Path::new("terraform"))
                .or_else(|error| run(Path::new("tofu")).map_err(|_| error)),
        }
    }

    /// `below`, as if `init` had made these downloads for the root and no others.
    pub fn files(
        &self,
        below: Arc<dyn Files>,
        root: &Path,
        modules: Vec<Record>,
    ) -> Arc<dyn Files> {
        let manifest = (
            normalized(&data_folder(root).join("modules/modules.json")),
            serde_json::to_vec(&Manifest { modules }).unwrap_or_default(),
        );
        let mut disk = Disk::around(self.scratch.path());
        disk.is_closed = true;
        Arc::new(WithDownloads { below, manifest, scratch: real(self.scratch.path()), disk })
    }
}

fn clean_up_on(mut interrupts: Interrupts, scratch: &Path, running: &Mutex<BTreeSet<u32>>) {
    const TIME_TO_STOP: Duration = Duration::from_millis(300);
    let forever = || loop {
        std::thread::park();
    };
    interrupts.during::<()>(forever, |signal| {
        // The lock is kept, so that no download starts or reports its end.
        let processes = running.lock().unwrap_or_else(PoisonError::into_inner);
        processes.iter().for_each(|&process| signal.pass_to(process));
        std::thread::sleep(TIME_TO_STOP);
        std::fs::remove_dir_all(scratch).ok();
        std::process::exit(2)
    });
}

/// A root with one call. Even `get` wants each argument and provider that the module requires.
fn caller(source: &str, version: &str, complaints: &str) -> String {
    let words = Vec::from_iter(complaints.split_whitespace());
    let name = |word: &str| {
        Some(word.split('"').nth(1)?.to_owned()).filter(|name| name.split('.').all(is_identifier))
    };
    let (mut arguments, mut providers, mut required) =
        (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for start in 0..words.len() {
        match words[start..] {
            ["argument", argument, "is", "required,", ..] => {
                arguments.extend(name(argument).map(|name| format!("{name} = null\n")))
            }
            ["provider", address, "with", "the", "local", "name", alias, ..]
                if let Some(alias) = name(alias) =>
            {
                let local = alias.split('.').next().unwrap_or_default();
                required.insert(format!(
                    "{local} = {{ source = {} }}\n",
                    Quoted(address.trim_end_matches(','))
                ));
                providers.insert(format!("{alias} = {local}\n"));
            }
            _ => {}
        }
    }
    arguments.extend((!version.is_empty()).then(|| format!("version = {}\n", Quoted(version))));
    let [arguments, providers, required] = [arguments, providers, required].map(String::from_iter);
    format!(
        "terraform {{\nrequired_providers {{\n{required}}}\n}}\nmodule \"{CALL}\" {{\nsource = {}\n{arguments}providers = {{\n{providers}}}\n}}\n",
        Quoted(source)
    )
}

struct WithDownloads {
    below: Arc<dyn Files>,
    manifest: (PathBuf, Vec<u8>),
    scratch: PathBuf,
    disk: Disk,
}

impl WithDownloads {
    fn holder(&self, path: &Path) -> &dyn Files {
        if real(path).starts_with(&self.scratch) { &self.disk } else { &*self.below }
    }
}

impl Files for WithDownloads {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        self.holder(folder).list(folder)
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        if normalized(file) == self.manifest.0 {
            Ok(self.manifest.1.clone())
        } else {
            self.holder(file).read(file)
        }
    }

    fn read_named(&self, file: &Path) -> io::Result<Vec<u8>> {
        self.below.read_named(file)
    }

    fn enter_module(&self, folder: &Path) -> io::Result<PathBuf> {
        self.holder(folder).enter_module(folder)
    }
}
