//! What the guards cover, what they do not, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use super::estate::is_guard;
use super::values;
use crate::base::address::{Address, Key};
use crate::base::pattern::Patterns;
use crate::base::words::{count, listed, shell_quoted, visible, wrapped};
use crate::lang::eval::{Expanded, Expansion, Origin};
use crate::lang::load::{Callee, Kind, Module, references_in};
use crate::lang::syntax::{self, Expr};

const MOST_ROWS: usize = 10;
const WIDTH: usize = 96;
const RETIREMENT: &str = "guard_watch sees what guard_instances does. To retire one, give it mode = \"silent\", \
    apply, and then delete it.";

/// Blocks are under their addresses without keys, so a module counts once for each call.
#[derive(Default)]
pub struct Coverage {
    blocks: BTreeMap<Address, Size>,
    /// `None` with no `guard_config`.
    by_config: Option<BTreeSet<Address>>,
    by_watch: BTreeSet<Address>,
    by_instances: BTreeSet<Address>,
    /// Each block with a detail, which may be empty.
    gaps: BTreeMap<Gap, BTreeMap<Address, String>>,
    notes: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    instances: usize,
    has_unknown_keys: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Unstable,
    NotOnDisk,
    UnknownKeys,
    Ignored,
    Loose,
    Imported,
    NotWritten,
    NoOutput,
    Partial,
    Outside(String),
    Downloaded,
    NoStableId,
    UncertainId,
}

impl Coverage {
    pub(super) fn new(at_hand: &Expansion<'_>) -> Self {
        let mut coverage = Self::default();
        for block in &at_hand.blocks {
            if is_resource(block) {
                let size = coverage.blocks.entry(block.address.without_keys()).or_default();
                let is_unknown = block.unknown_keys.is_some()
                    || block.address.steps().iter().any(|step| step.key == Key::Unknown);
                size.has_unknown_keys |= is_unknown;
                size.instances += if is_unknown { 0 } else { block.instances.len() };
            } else if block.definition.kind == Kind::Module
                && let Some(Callee::Opaque(why)) = block.node.calls.get(block.definition.name())
            {
                coverage.gap(Gap::NotOnDisk, &block.address, why.clone());
            }
        }
        if let Some(first) = at_hand.errors.first() {
            let errors = count(at_hand.errors.len(), "error");
            coverage.note(format!("These figures may be off, as the code has {errors}: {first}"));
        }
        coverage
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub(super) fn wired(&mut self, addresses: &[Address]) {
        self.by_instances.extend(addresses.iter().map(Address::without_keys));
    }

    /// `guard_watch` has the mode of `guard_config`.
    pub(super) fn watched(&mut self, block: Address) {
        self.by_watch.extend(self.by_config.is_some().then_some(block));
    }

    pub(super) fn switch_off(&mut self, why: String) {
        (self.by_config, self.by_watch, self.by_instances) = Default::default();
        self.note(why);
    }

    /// The code does not tell whether an import has been applied.
    pub(super) fn leave_out_imports(&mut self, root: &Module) {
        let targets = root.all(Kind::Import).filter_map(|import| block_named_by(import.get("to")?));
        for block in Vec::from_iter(targets.filter(|block| self.blocks.contains_key(block))) {
            for covered in
                self.by_config.iter_mut().chain([&mut self.by_watch, &mut self.by_instances])
            {
                covered.remove(&block);
            }
            self.lacks(&Gap::Imported, &[block]);
        }
    }

    pub(super) fn lacks(&mut self, gap: &Gap, addresses: &[Address]) {
        for address in addresses {
            match gap {
                Gap::UncertainId => _ = self.by_instances.remove(&address.without_keys()),
                _ if self.by_instances.contains(address) => continue,
                _ => {}
            }
            self.gap(gap.clone(), address, String::new());
        }
    }

    /// `seen` is what the provider makes of the code, with the references in `given`.
    pub(super) fn configured(
        &mut self,
        seen: &Expansion<'_>,
        given: &BTreeSet<String>,
        ignore: &Patterns,
    ) {
        let mut uncovered = BTreeSet::new();
        let objects = seen.blocks.iter().filter(|block| block.definition.holds_objects());
        for block in objects.filter(|block| !is_guard(block.definition)) {
            let address = block.address.without_keys();
            let origins = block.unknown_keys.iter().flat_map(|cause| &cause.origins);
            let unseen = origins.filter(|origin| !values::gives(given, origin));
            let unseen = listed(unseen.map(in_words));
            if ignore.cover(&address.to_string()) || ignore.cover(&block.address.to_string()) {
                if is_resource(block) {
                    self.gap(Gap::Ignored, &address, String::new());
                    uncovered.insert(address);
                }
            } else if !unseen.is_empty() {
                self.gap(Gap::UnknownKeys, &address, unseen);
                uncovered.insert(address);
            }
        }
        let is_covered = |block: &&Address| {
            !uncovered.contains(*block) && !block.prefixes().any(|call| uncovered.contains(&call))
        };
        self.by_config = Some(self.blocks.keys().filter(is_covered).cloned().collect());
    }

    pub(super) fn gap(&mut self, gap: Gap, address: &Address, detail: String) {
        self.gaps.entry(gap).or_default().insert(address.without_keys(), detail);
    }

    fn total(&self, is_counted: impl Fn(&Address) -> bool) -> String {
        let sizes = || self.blocks.iter().filter(|(block, _)| is_counted(block));
        let instances = count(sizes().map(|(_, size)| size.instances).sum(), "instance");
        let unknown = match sizes().filter(|(_, size)| size.has_unknown_keys).count() {
            0 => String::new(),
            blocks => format!(" (and those of {} with unknown keys)", count(blocks, "block")),
        };
        format!("{}, {instances}{unknown}", count(sizes().count(), "block"))
    }

    fn heading(&self, gap: &Gap) -> String {
        let rest = match self.by_config {
            Some(_) => {
                "Left to guard_config, which sees only the replacements that the code shows."
            }
            None => "Not covered.",
        };
        match gap {
            Gap::Unstable => "Do not apply yet. Every apply replaces these, also the one that adds the guards, which cannot stop it. \
                              Write the present value into the code, or add the argument to ignore_changes:".to_owned(),
            Gap::NotOnDisk => "Not covered. These modules are not on disk: run init, then protect \
                               again."
                .to_owned(),
            Gap::UnknownKeys => "guard_config sees these renamed or removed, but not a change of \
                                 their keys, which rest on a value that it is not given:"
                .to_owned(),
            Gap::Ignored => "guard_config is told to ignore these:".to_owned(),
            Gap::Loose => {
                format!("{rest} The guard_instances of these has a mode that refuses nothing:")
            }
            Gap::Imported => "Not covered until their import is applied: the plan that imports an object may also \
                              replace it, so run check on that plan. Then delete the import blocks of these:".to_owned(),
            Gap::NotWritten => format!("{rest} These hold data, and only --write can guard them:"),
            Gap::NoOutput => format!("{rest} These hold data, and no output reveals them:"),
            Gap::Partial => format!("{rest} These hold data, and the outputs reveal only one instance of each:"),
            Gap::Outside(folder) => format!(
                "{rest} These hold data in a module outside this folder, which other roots may \
                 share. To guard them, run `protect --write {}`:",
                shell_quoted(folder)
            ),
            Gap::Downloaded => format!("{rest} These hold data in downloaded modules:"),
            Gap::NoStableId => format!("{rest} These have no stable id for guard_instances:"),
            Gap::UncertainId => "guard_instances covers these only if their type has an id, which \
                                 guard cannot tell. Look for it in the guard's `ids` after apply:"
                .to_owned(),
        }
    }
}

impl Display for Coverage {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let by_config = |block: &_| self.by_config.as_ref().is_some_and(|all| all.contains(block));
        let by_instances = |block: &_| self.by_instances.contains(block);
        writeln!(out, "Coverage of {}:", self.total(|_| true))?;
        let by_watch = |block: &_| self.by_watch.contains(block);
        writeln!(
            out,
            "  guard_config     {}: shifts, renames and removals",
            self.total(by_config)
        )?;
        if self.by_config.is_some() {
            writeln!(out, "  guard_watch      {}: every replacement too", self.total(by_watch))?;
        }
        if self.by_config.is_none() || !self.by_instances.is_empty() {
            writeln!(
                out,
                "  guard_instances  {}: every replacement too",
                self.total(by_instances)
            )?;
        }
        let none =
            self.total(|block| !by_config(block) && !by_watch(block) && !by_instances(block));
        writeln!(out, "  no guard         {none}")?;
        let retirement =
            (!self.by_watch.is_disjoint(&self.by_instances)).then(|| RETIREMENT.to_owned());
        for note in self.notes.iter().chain(&retirement) {
            let mut lines = note.lines().map(visible);
            writeln!(out, "\n{}", wrapped(&lines.next().unwrap_or_default(), WIDTH))?;
            lines.try_for_each(|line| writeln!(out, "{line}"))?;
        }
        for (gap, blocks) in &self.gaps {
            writeln!(out, "\n{}", wrapped(&self.heading(gap), WIDTH))?;
            for (address, detail) in blocks.iter().take(MOST_ROWS) {
                let separator = if detail.is_empty() { "" } else { ": " };
                writeln!(out, "  {address}{separator}{}", visible(detail))?;
            }
            if blocks.len() > MOST_ROWS {
                writeln!(out, "  and {} more", blocks.len() - MOST_ROWS)?;
            }
        }
        Ok(())
    }
}

/// The `to` of an `import` block, whose keys may be any expression.
fn block_named_by(target: &Expr) -> Option<Address> {
    let reference = references_in(target).into_iter().next()?;
    let names = reference.rest.iter().filter_map(|step| match &step.kind {
        syntax::StepKind::Attribute(name) => Some(format!(".{name}")),
        _ => None,
    });
    format!("{}{}", reference.address, String::from_iter(names)).parse().ok()
}

fn is_resource(block: &Expanded<'_>) -> bool {
    block.definition.kind == Kind::Resource && !is_guard(block.definition)
}

fn in_words(origin: &Origin) -> String {
    match origin {
        Origin::Variable(name) => format!("var.{name}"),
        Origin::Workspace => "terraform.workspace".to_owned(),
        Origin::Computed => "a value that a provider computes".to_owned(),
        Origin::Unstable(function) => format!("{function}()"),
        Origin::File(path) => format!("{path}, which guard may not or cannot read"),
        Origin::Data(text) | Origin::Opaque(text) | Origin::Other(text) => text.clone(),
    }
}
