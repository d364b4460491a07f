//! Modules and which calls which. Each folder is parsed once, however often it is called.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::tfvars::{self, Tfvars};
use crate::base::failure::Failure;
use crate::base::words::shown;
use crate::lang::load::{
    Callee, Configuration, Dialect, Downloads, Files, Kind, Module, Node, Source, is_terraform_file,
};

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
    pub tfvars: Tfvars,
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
                wave.par_iter().map(|(folder, ..)| readings(files, folder)).collect();
            for ((_, real, target), readings) in std::mem::take(&mut wave).into_iter().zip(read) {
                let readings = readings.unwrap_or_else(|failure| {
                    unreadable.extend(target.map(|target| (target, failure)));
                    Vec::new()
                });
                for Reading { module, failures, called, tfvars } in readings {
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
            tfvars: Tfvars::default(),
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
        super::order::dependencies_first(self.members.len(), |number| {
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
                let file = module.file(definition.header);
                failures
                    .extend(file.map(|file| file.failure(definition.header.range().start, cause)));
            }
            is_done[number] = true;
        }
    }
}

/// A folder as one CLI reads it.
struct Reading {
    module: Module,
    failures: Vec<Failure>,
    /// The position of each call that is on disk, and its real folder.
    called: Vec<(usize, PathBuf)>,
    tfvars: Tfvars,
}

/// There are two where OpenTofu reads an `x.tofu` and Terraform the `x.tf` beside it.
fn readings(files: &dyn Files, folder: &Path) -> Result<Vec<Reading>, Failure> {
    let read = |dialect| {
        let (module, failures) = Module::load(files, folder, dialect)?;
        let tfvars = tfvars::read(files, folder);
        Ok(Reading { called: called_folders(files, &module), module, failures, tfvars })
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

fn called_folders(files: &dyn Files, module: &Module) -> Vec<(usize, PathBuf)> {
    let downloads = LazyCell::new(|| Downloads::read(files, &module.folder));
    let calls = module.definitions.iter().enumerate().filter(|(_, call)| call.kind == Kind::Module);
    let folders = calls.filter_map(|(position, call)| {
        let source = Source::plain(call, module);
        let called = downloads.called_folder(&module.folder, Some(call.name()), &source).ok()?;
        Some((position, files.enter_module(&called.path).ok()?))
    });
    folders.collect()
}
