//! What the guards cover, what they do not, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use super::modules::is_guard;
use crate::base::address::{Address, Key};
use crate::base::pattern::Patterns;
use crate::base::words::{count, shell_quoted, visible, wrapped};
use crate::lang::eval::{Expanded, Expansion};
use crate::lang::load::{Callee, Kind, Module};

const MOST_ROWS: usize = 10;
const WIDTH: usize = 96;
const RETIREMENT: &str = "guard_plan sees what guard_instances does. To retire one, give it mode = \"silent\", \
    apply, and then delete it.";

/// Blocks are under their addresses without keys, so a module counts once for each call.
#[derive(Default)]
pub struct Coverage {
    blocks: BTreeMap<Address, Size>,
    /// `None` with no `guard_plan` that refuses.
    by_plan: Option<BTreeSet<Address>>,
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
    Ignored,
    Loose,
    Imported,
    NotWritten,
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

    pub(super) fn switch_off(&mut self, why: String) {
        (self.by_plan, self.by_instances) = Default::default();
        self.note(why);
    }

    /// The code does not tell whether an import has been applied. `guard_plan` sees that plan too.
    pub(super) fn leave_out_imports(&mut self, root: &Module) {
        let is_left = |block: &Address| self.by_plan.is_none() && self.blocks.contains_key(block);
        for block in Vec::from_iter(root.imported_blocks().filter(is_left)) {
            self.by_instances.remove(&block);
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

    /// `guard_plan` covers all that is not ignored, so it closes every gap so far.
    pub(super) fn planned(&mut self, ignore: &Patterns) {
        let (ignored, covered): (BTreeSet<Address>, _) =
            self.blocks.keys().cloned().partition(|block| ignore.cover(&block.to_string()));
        self.gaps.retain(|gap, _| *gap == Gap::NotOnDisk);
        ignored.iter().for_each(|block| self.gap(Gap::Ignored, block, String::new()));
        self.by_plan = Some(covered);
    }

    /// The blocks with data in called modules that no `guard_instances` can be written for.
    pub(super) fn unguarded_in_calls(&self) -> impl Iterator<Item = &Address> {
        let lasting =
            |gap: &Gap| matches!(gap, Gap::Outside(_) | Gap::Downloaded | Gap::NoStableId);
        let gaps = self.gaps.iter().filter(move |(gap, _)| lasting(gap));
        gaps.flat_map(|(_, blocks)| blocks.keys()).filter(|block| !block.module().is_empty())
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
        match gap {
            Gap::Unstable => {
                let refusal = match self.by_plan {
                    Some(_) => "so guard_plan refuses every plan",
                    None => "also the one that adds the guards, which cannot stop it",
                };
                format!("Do not apply yet. Every apply replaces these, {refusal}. \
                         Write the present value into the code, or add the argument to ignore_changes:")
            }
            Gap::NotOnDisk if self.by_plan.is_some() => {
                "guard_plan covers these modules too. They are not counted, as they are not on disk yet:".to_owned()
            }
            Gap::NotOnDisk => "Not covered. These modules are not on disk: run init, then protect \
                               again."
                .to_owned(),
            Gap::Ignored => "guard_plan is told to ignore these:".to_owned(),
            Gap::Loose => {
                "Not covered. The guard_instances of these has a mode that refuses nothing:".to_owned()
            }
            Gap::Imported => "Not covered until their import is applied: the plan that imports an object may also \
                              replace it, so run check on that plan. Then delete the import blocks of these:".to_owned(),
            Gap::NotWritten => "Not covered. These hold data, and only --write can guard them:".to_owned(),
            Gap::Outside(folder) => format!(
                "Not covered. These hold data in a module outside this folder, which other roots may \
                 share. To guard them, run `protect --write {}`:",
                shell_quoted(folder)
            ),
            Gap::Downloaded => "Not covered. These hold data in downloaded modules:".to_owned(),
            Gap::NoStableId => "Not covered. These have no stable id for guard_instances:".to_owned(),
            Gap::UncertainId => "guard_instances covers these only if their type has an id, which \
                                 guard cannot tell. Look for it in the guard's `ids` after apply:"
                .to_owned(),
        }
    }
}

impl Display for Coverage {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let by_plan = |block: &_| self.by_plan.as_ref().is_some_and(|all| all.contains(block));
        let by_instances = |block: &_| self.by_instances.contains(block);
        writeln!(out, "Coverage of {}:", self.total(|_| true))?;
        if self.by_plan.is_some() {
            writeln!(out, "  guard_plan       {}", self.total(by_plan))?;
        }
        if self.by_plan.is_none() || !self.by_instances.is_empty() {
            writeln!(out, "  guard_instances  {}", self.total(by_instances))?;
        }
        let none = self.total(|block| !by_plan(block) && !by_instances(block));
        writeln!(out, "  no guard         {none}")?;
        let retirement = self.by_instances.iter().any(by_plan).then(|| RETIREMENT.to_owned());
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

fn is_resource(block: &Expanded<'_>) -> bool {
    block.definition.kind == Kind::Resource && !is_guard(block.definition)
}
