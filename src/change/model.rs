//! The model of a plan: one that a CLI made, or one that guard works out from the code.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub use super::action::Action;
use super::attributes::{Attributes, Sides};
use super::forced::{Forced, Gap};
use super::history::History;
pub use super::texts::SEPARATOR;
use super::texts::{Renumbering, Text, Texts};
use super::wiring::Wiring;
use crate::base::address::{Address, Step};
use crate::knowledge::secrecy::Secrets;

#[derive(Default)]
pub struct Plan {
    /// One for each managed object, and one more for each deposed one.
    pub changes: Vec<Change>,
    /// By [`block_path`]. Empty if the plan has no `configuration`.
    pub blocks: HashMap<String, Block>,
    /// The texts in each root variable that some block is [counted by](Block::counted_by).
    pub lists: HashMap<Box<str>, HashSet<Box<str>>>,
    pub texts: Texts,
    pub secrets: Secrets,
    /// Whether `changes` is known to hold the whole state.
    pub has_state: bool,
    pub side_effects: SideEffects,
    /// It was worked out from the code. It has no real ids, and an update may be a replacement.
    pub is_predicted: bool,
    pub history: History,
    /// Empty unless a finding may need it.
    pub wiring: Arc<Wiring>,
    /// The values of the root module's variables that are one text or number. A predicted plan has
    /// only the names of those that change.
    pub variables: HashMap<String, String>,
    /// The providers that have several configurations.
    pub aliased: HashSet<String>,
    /// The paths under `ignore_changes` in either revision. Only in a predicted plan, for the objects whose values are kept.
    pub ignored: HashMap<Address, Vec<Vec<String>>>,
    /// What to call the values that stand for something unknown.
    pub labels: HashMap<Text, Box<str>>,
    pub marks: Vec<Mark>,
}

/// An object that a `guard_instances` remembers, and would not let go.
pub struct Mark {
    /// Where state has the guard.
    pub guard: Address,
    /// From the guard's module.
    pub block: Address,
    pub key: String,
    pub id: String,
    /// It keeps its id, while its name goes to another instance.
    pub is_relabelled: bool,
}

/// What a plan holds beside its changes to objects.
#[derive(Default)]
pub struct SideEffects {
    /// Planning failed, so `changes` may lack some.
    pub errored: bool,
    /// The changes that are left for a later plan.
    pub deferred: Vec<Deferred>,
    /// The names of the root module's outputs that change.
    pub changed_outputs: Vec<Box<str>>,
    /// The addresses of the actions that the apply would invoke.
    pub invoked_actions: Vec<Box<str>>,
    pub removed_guard: Option<RemovedGuard>,
}

/// The root module had this `guard_plan`, and its code now has none.
pub struct RemovedGuard {
    pub address: Address,
    pub enforces: bool,
}

pub struct Deferred {
    /// As the plan writes it: a key may be `[*]`.
    pub address: Box<str>,
    pub destroys: bool,
}

pub struct Change {
    pub address: Address,
    /// Where a `moved` block takes the object from.
    pub previous: Option<Address>,
    pub ty: Text,
    /// The [`block_path`] of `address`.
    pub block: Text,
    pub action: Action,
    pub deposed: bool,
    pub importing: bool,
    /// A replacement under `create_before_destroy`.
    pub creates_first: bool,
    pub reason: Option<Text>,
    pub before: Values,
    pub after: Values,
    /// The paths that `after` leaves to apply.
    pub unknown: Arc<[Text]>,
    /// The paths whose change forces the replacement.
    pub forcing: Box<[Text]>,
    /// Only in a predicted plan.
    pub forced: Option<Box<Forced>>,
    /// Only in a predicted plan.
    pub gaps: Vec<Gap>,
    /// Only for a planned update, and the types whose values [are kept](super::attributes::are_kept).
    pub attributes: Option<Attributes>,
}

/// The index by which objects are matched. To read a setting, use [`Change::sides`].
///
/// It holds an object's leaves, sorted by path. Paths hold no list indexes, and the leaves that share one
/// count as one, in any order. Null, `""`, `false` and `0` are left out, since providers swap
/// them freely.
#[derive(Clone, Default)]
pub struct Values(pub Arc<[(Text, Text)]>);

/// A resource or module call of the configuration.
#[derive(Default)]
pub struct Block {
    /// The paths that the code sets, except those in `dynamic` blocks, which a plan omits.
    pub arguments: Vec<Box<str>>,
    /// The blocks of its module that it refers to, as they are written there.
    pub parents: Vec<Box<str>>,
    /// Those that refer to it.
    pub children: Vec<Box<str>>,
    /// What its `count` or `for_each` refers to.
    pub repeated_over: Vec<Box<str>>,
    /// The root module's variable behind its `count`, if there is just one.
    pub counted_by: Option<Box<str>>,
    /// For a module call, whether its code is fetched, and so is not the reader's to edit.
    pub is_downloaded: bool,
    /// In a predicted plan, an `import` block names it, so what seems new may exist.
    pub is_imported: bool,
    /// Which configuration of its provider a resource has.
    pub provider: Option<Box<str>>,
}

/// An address without its keys.
pub fn block_path(steps: &[Step]) -> String {
    let mut path = String::with_capacity(steps.iter().map(|step| step.block.len() + 1).sum());
    path.extend(steps.iter().flat_map(|step| [&*step.block, "."]));
    path.pop();
    path
}

/// The path and each that it lies within, the empty one too.
pub fn prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(SEPARATOR).map(|(at, _)| &path[..at]).chain(["", path])
}

/// The first key of a path. Messages name no more, since the keys below it may be secrets.
pub fn argument(path: &str) -> &str {
    path.split(SEPARATOR).next().unwrap_or(path)
}

pub fn is_within(path: &str, outer: &str) -> bool {
    outer.is_empty()
        || path
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATOR))
}

impl Plan {
    pub fn text(&self, text: Text) -> &str {
        self.texts.text(text)
    }

    /// Nothing for a value that a message must not show.
    pub fn printable(&self, value: Text) -> Option<&str> {
        Some(self.labels.get(&value).map_or(self.text(value), |label| label))
            .filter(|text| !self.texts.is_digest(value) && !self.secrets.are_in(text))
    }

    /// The text that state holds for a top-level attribute.
    pub fn stored(&self, change: &Change, attribute: &str) -> Option<&str> {
        let value = change.before.get(self.texts.find(attribute)?)?;
        (!self.texts.is_digest(value)).then(|| self.text(value))
    }

    pub fn id_path(&self) -> Option<Text> {
        self.texts.find("id").filter(|_| !self.is_predicted)
    }

    pub fn configuration(&self, change: &Change) -> Option<&Block> {
        self.blocks.get(self.text(change.block))
    }

    /// The outermost call of a downloaded module that the block lies within.
    pub fn downloaded_call(&self, block: &Address) -> Option<String> {
        let path = block_path(block.steps());
        let mut calls = path.match_indices('.').skip(1).step_by(2).map(|(end, _)| &path[..end]);
        calls
            .find(|call| self.blocks.get(*call).is_some_and(|call| call.is_downloaded))
            .map(str::to_owned)
    }

    pub fn is_unknown(&self, change: &Change, path: Text) -> bool {
        let path = self.text(path);
        change.unknown.iter().any(|&outer| is_within(path, self.text(outer)))
    }
}

impl Change {
    /// A change with no values.
    pub fn bare(address: Address, action: Action, texts: &mut Texts) -> Self {
        Self {
            ty: texts.of(address.resource_type()),
            block: texts.of(&block_path(address.steps())),
            address,
            previous: None,
            action,
            deposed: false,
            importing: false,
            creates_first: false,
            reason: None,
            before: Values::default(),
            after: Values::default(),
            unknown: Arc::default(),
            forcing: Box::default(),
            forced: None,
            gaps: Vec::new(),
            attributes: None,
        }
    }

    pub fn renumbered(mut self, numbers: &Renumbering) -> Self {
        if Arc::ptr_eq(&self.before.0, &self.after.0) {
            self.before.renumber(numbers);
            self.after = self.before.clone();
        } else {
            self.before.renumber(numbers);
            self.after.renumber(numbers);
        }
        let texts = [&mut self.ty, &mut self.block].into_iter().chain(&mut self.reason);
        for text in texts.chain(Arc::make_mut(&mut self.unknown)).chain(&mut self.forcing) {
            *text = numbers.of(*text);
        }
        self
    }

    /// The object's whole value before and after, if it is kept. Each call builds it anew.
    pub fn sides(&self) -> Option<Sides> {
        self.attributes.as_ref().map(Attributes::sides)
    }

    pub fn stored_address(&self) -> &Address {
        self.previous.as_ref().unwrap_or(&self.address)
    }

    /// Whether state holds an object here that a `moved` block could carry.
    pub fn is_stored(&self) -> bool {
        !self.deposed && self.action != Action::Create
    }

    /// Whether the code asks for an object here.
    pub fn is_declared(&self) -> bool {
        !self.deposed && !matches!(self.action, Action::Delete | Action::Forget)
    }

    /// In a predicted plan, a call of a module that is not on disk. Its `ty` is the source.
    pub fn is_call(&self) -> bool {
        self.address.resource_type() == "module"
    }

    /// Whether a finding on its values may have to name the default of a module's variable.
    pub fn may_use_a_default(&self) -> bool {
        self.alters() && self.attributes.is_some() && !self.address.module().is_empty()
    }

    pub fn destroys(&self) -> bool {
        matches!(self.action, Action::Delete | Action::Replace)
    }

    pub fn alters(&self) -> bool {
        !matches!(self.action, Action::NoOp | Action::Untargeted)
    }
}

impl Values {
    /// From paths and values in any order.
    pub fn new(mut leaves: Vec<(Text, Text)>, texts: &mut Texts) -> Self {
        leaves.sort_unstable();
        leaves.dedup();
        for same in leaves.chunk_by_mut(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
            same[0].1 = texts.digest_of_all(same.iter().map(|&(_, value)| value));
        }
        leaves.dedup_by_key(|&mut (path, _)| path);
        Self(leaves.into())
    }

    fn renumber(&mut self, numbers: &Renumbering) {
        let leaves = Arc::make_mut(&mut self.0);
        for (path, value) in &mut *leaves {
            (*path, *value) = (numbers.of(*path), numbers.of(*value));
        }
        leaves.sort_unstable();
    }

    pub fn get(&self, path: Text) -> Option<Text> {
        self.0.binary_search_by_key(&path, |leaf| leaf.0).ok().map(|at| self.0[at].1)
    }

    pub fn paths(&self) -> impl Iterator<Item = Text> {
        self.0.iter().map(|leaf| leaf.0)
    }
}

impl Block {
    pub fn sets(&self, path: &str) -> bool {
        self.arguments.iter().any(|argument| is_within(path, argument))
    }
}
