//! The `migrate` command for a block. It runs in the root module, where the values are known and
//! the `moved` blocks belong.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::base::address::is_local_source;
use crate::base::words::{migrate_command, shown};
use crate::finding::Finding;
use crate::lang::load::CallGraph;

/// Past this many calls, a module is treated as one that has several roots.
const DEEPEST: usize = 64;

/// How the folders of a graph are reached by calls with a local source.
pub struct Routes(HashMap<PathBuf, Route>);

#[derive(Clone)]
enum Route {
    /// The folder of the one root, and the calls that lead from it.
    From { root: String, calls: Vec<String> },
    /// Several roots call the module.
    Shared,
}

impl Routes {
    pub fn of(graph: &CallGraph) -> Self {
        let mut routes = HashMap::default();
        for number in graph.layers().into_iter().rev().flatten() {
            let caller = &graph.members[number];
            if caller.target.is_some() {
                let root = || Route::From { root: shown(&caller.module.folder), calls: Vec::new() };
                routes.entry(caller.real_folder.clone()).or_insert_with(root);
            }
            let Some(route) = routes.get(&caller.real_folder).cloned() else { continue };
            for call in &caller.calls {
                let definition = &caller.module.definitions[call.definition];
                let source = definition.get("source").and_then(|source| source.as_str());
                if source.is_some_and(is_local_source) {
                    let known = (routes.entry(graph.members[call.callee].real_folder.clone()))
                        .or_insert_with(|| route.through(&definition.address));
                    if known.root() != route.root() {
                        *known = Route::Shared;
                    }
                }
            }
        }
        Self(routes)
    }

    /// `folder` is as the user gave it.
    pub fn advise(&self, finding: Finding, folder: &Path, real_folder: &Path) -> Finding {
        const PREVIEW: &str = "shows a for_each keyed by name, or says why it cannot write one";
        let address = finding.subject.to_string();
        let (lead, command) = match self.0.get(real_folder) {
            Some(Route::From { root, calls }) => {
                let block = [&calls[..], &[address]].concat().join(".");
                (
                    format!(
                        "This {PREVIEW}. It includes the moved blocks that existing objects need. Add --write to make the change:"
                    ),
                    migrate_command(root, [block]),
                )
            }
            Some(Route::Shared) => (
                format!(
                    "This {PREVIEW}. Add --write to make the change. Several roots call this module, and each then gets its moved blocks from `diff --moved`:"
                ),
                migrate_command(&shown(folder), [address]) + " --no-moved",
            ),
            None => (
                format!(
                    "This is not one of the root's local modules. In the folder of its source, this {PREVIEW}. Callers then get their moved blocks from `diff --moved`:"
                ),
                migrate_command(".", [address]) + " --no-moved",
            ),
        };
        finding.remedy(lead).command(command)
    }
}

impl Route {
    fn root(&self) -> Option<&str> {
        if let Self::From { root, .. } = self { Some(root) } else { None }
    }

    fn through(&self, call: &str) -> Self {
        match self {
            Self::From { root, calls } if calls.len() < DEEPEST => {
                Self::From { root: root.clone(), calls: [&calls[..], &[call.to_owned()]].concat() }
            }
            _ => Self::Shared,
        }
    }
}
