//! The modules of many folders and which calls which, with no values. Each folder is parsed once,
//! and a file that does not parse stops nothing.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::downloads::Downloads;
use super::{
    Callee, Configuration, Dialect, Files, Module, Node, SourceFile, is_terraform_file, tfvars_name,
};
use crate::base::failure::Failure;
use crate::base::words::shown;

#[derive(Default)]
pub struct CallGraph {
    pub members: Vec<GraphModule>,
}

pub struct GraphModule {
    pub module: Arc<Module>,
    /// The same however the folder was reached.
    pub real_folder: PathBuf,
    pub calls: Vec<CallEdge>,
    /// Which of the folders that were asked for this is. Any other is read, and not judged.
    pub target: Option<usize>,
    pub failures: Vec<Failure>,
    pub tfvars: Vec<SourceFile>,
}

#[derive(Clone, Copy)]
pub struct CallEdge {
    /// The position of the `module` block among the caller's definitions.
    pub definition: usize,
    /// The position of the called module among the members.
    pub callee: usize,
}

impl CallGraph {
    /// The `folders` and all that they call. Those that cannot be read are named by position.
    pub fn load(files: &dyn Files, folders: &[&Path]) -> (Self, Vec<(usize, Failure)>) {
        let (mut graph, mut unreadable, mut calls) = (Self::default(), Vec::new(), Vec::new());
        let mut by_folder: HashMap<PathBuf, Vec<usize>> = HashMap::default();
        let real = |folder: &Path| files.enter_module(folder).unwrap_or_else(|_| folder.to_owned());
        let mut wave: Vec<_> = (folders.iter().enumerate())
            .map(|(target, folder)| (folder.to_path_buf(), real(folder), Some(target)))
            .collect();
        by_folder.extend(wave.iter().map(|(_, real, _)| (real.clone(), Vec::new())));
        while !wave.is_empty() {
            let read: Vec<_> =
                wave.par_iter().map(|(folder, ..)| parse_folder(files, folder)).collect();
            for ((_, real, target), parsed) in std::mem::take(&mut wave).into_iter().zip(read) {
                let parsed = parsed.unwrap_or_else(|failure| {
                    unreadable.extend(target.map(|target| (target, failure)));
                    Vec::new()
                });
                for ParsedFolder { module, failures, called, tfvars } in parsed {
                    let caller = graph.members.len();
                    by_folder.entry(real.clone()).or_default().push(caller);
                    let module = Arc::new(module);
                    let real_folder = real.clone();
                    graph.members.push(GraphModule {
                        module,
                        real_folder,
                        calls: Vec::new(),
                        target,
                        failures,
                        tfvars,
                    });
                    for (definition, folder) in called {
                        by_folder.entry(folder.clone()).or_insert_with(|| {
                            wave.push((folder.clone(), folder.clone(), None));
                            Vec::new()
                        });
                        calls.push((caller, definition, folder));
                    }
                }
            }
        }
        for (caller, definition, folder) in calls {
            let callees = by_folder.get(&folder).into_iter().flatten();
            graph.members[caller]
                .calls
                .extend(callees.map(|&callee| CallEdge { definition, callee }));
        }
        graph.cut_cycles();
        (graph, unreadable)
    }

    /// Every module that is the user's own is a target.
    pub fn of(configuration: &Configuration) -> Self {
        let mut graph = Self::default();
        graph.add(&configuration.root, &mut HashMap::default());
        graph
    }

    /// It recurses no deeper than a configuration's calls may nest.
    fn add(&mut self, node: &Node, known: &mut HashMap<*const Module, usize>) -> usize {
        let (number, module) = (self.members.len(), node.module.clone());
        if let Some(&earlier) = known.get(&Arc::as_ptr(&module)) {
            return earlier;
        }
        known.insert(Arc::as_ptr(&module), number);
        let target = (!node.is_downloaded).then_some(number);
        let real_folder = module.folder.clone();
        self.members.push(GraphModule {
            module,
            real_folder,
            calls: Vec::new(),
            target,
            failures: Vec::new(),
            tfvars: Vec::new(),
        });
        for (name, callee) in &node.calls {
            if let Callee::Loaded(inner) = callee
                && let Some(&definition) = node.module.positions.get(&format!("module.{name}"))
            {
                let callee = self.add(inner, known);
                self.members[number].calls.push(CallEdge { definition, callee });
            }
        }
        number
    }

    /// The members in groups, each of which calls only members of the groups before it.
    pub fn layers(&self) -> Vec<Vec<usize>> {
        let (mut heights, mut layers) = (vec![0; self.members.len()], Vec::new());
        for number in self.callees_first() {
            let calls = self.members[number].calls.iter();
            let height = calls.map(|call| heights[call.callee] + 1).max().unwrap_or(0);
            heights[number] = height;
            layers.resize(layers.len().max(height + 1), Vec::new());
            layers[height].push(number);
        }
        layers
    }

    fn callees_first(&self) -> Vec<usize> {
        dependencies_first(self.members.len(), |number| {
            self.members[number].calls.iter().map(|call| call.callee).collect()
        })
    }

    fn cut_cycles(&mut self) {
        let mut is_done = vec![false; self.members.len()];
        for number in self.callees_first() {
            let GraphModule { module, calls, failures, .. } = &mut self.members[number];
            for call in calls.extract_if(.., |call| !is_done[call.callee]) {
                let definition = &module.definitions[call.definition];
                let cause = format!(
                    "modules call each other in a cycle: {} leads back to {}. Remove one call.",
                    definition.address,
                    shown(&module.folder)
                );
                failures.push(module.failure(definition, cause));
            }
            is_done[number] = true;
        }
    }
}

/// A folder as one CLI reads it.
struct ParsedFolder {
    module: Module,
    failures: Vec<Failure>,
    /// The position of each call that is on disk, and its real folder.
    called: Vec<(usize, PathBuf)>,
    tfvars: Vec<SourceFile>,
}

/// There are two where OpenTofu reads an `x.tofu` and Terraform the `x.tf` beside it.
fn parse_folder(files: &dyn Files, folder: &Path) -> Result<Vec<ParsedFolder>, Failure> {
    let read = |dialect| {
        let (module, failures) = Module::load(files, folder, dialect)?;
        let downloads = LazyCell::new(|| Downloads::read(files, folder));
        let called = (module.called_folders(|| &downloads))
            .filter_map(|(position, path)| Some((position, files.enter_module(&path).ok()?)))
            .collect();
        Ok(ParsedFolder { called, module, failures, tfvars: tfvars_files(files, folder) })
    };
    let first = read(Dialect::OpenTofu)?;
    let chosen = &first.module.files;
    let hides_a_file = chosen.iter().any(|file| file.name.contains(".tofu")) && {
        let entries = files.list(folder).unwrap_or_default();
        let code =
            entries.iter().filter(|entry| !entry.is_folder && is_terraform_file(&entry.path));
        code.count() > chosen.len()
    };
    [Ok(first)].into_iter().chain(hides_a_file.then(|| read(Dialect::Terraform))).collect()
}

/// Any file in the folder may be given to a plan. So may one in a subfolder that is no module,
/// such as `envs/prod.tfvars`. A file that cannot be read is left out.
fn tfvars_files(files: &dyn Files, folder: &Path) -> Vec<SourceFile> {
    let (subfolders, own): (Vec<_>, Vec<_>) =
        files.list(folder).unwrap_or_default().into_iter().partition(|entry| entry.is_folder);
    let below = (subfolders.iter())
        .filter_map(|subfolder| files.list(&subfolder.path).ok())
        .filter(|entries| !entries.iter().any(|entry| is_terraform_file(&entry.path)));
    let paths = own.into_iter().chain(below.flatten()).map(|entry| entry.path);
    (paths.filter(|path| tfvars_name(path).is_some()))
        .filter_map(|path| Some(SourceFile::decode(&path, &files.read(&path).ok()?)))
        .collect()
}

/// Each of `0..total` comes after those that it `needs`. A cycle is cut where it closes.
/// There is no recursion, since a chain may be of any length.
pub fn dependencies_first(total: usize, needs: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let (mut order, mut entered) = (Vec::with_capacity(total), vec![false; total]);
    let mut stack: Vec<(usize, bool)> = (0..total).rev().map(|number| (number, false)).collect();
    while let Some((number, leaving)) = stack.pop() {
        if leaving {
            order.push(number);
        } else if !std::mem::replace(&mut entered[number], true) {
            stack.push((number, true));
            stack.extend(needs(number).into_iter().map(|needed| (needed, false)));
        }
    }
    order
}
