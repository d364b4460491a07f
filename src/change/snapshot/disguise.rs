//! A snapshot lies in plain state and shows in plans. So it keeps names and numbers as they are,
//! all else as digests, and nothing at all of what is sensitive.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::Outline;
use crate::base::address::Address;
use crate::base::digest::Digest;
use crate::change::code::inventory::Inventory;
use crate::change::code::leaves::{Leaf, LeafKind};
use crate::change::model::{SEPARATOR, argument, is_within};
use crate::knowledge::naming::{self, Role};
use crate::knowledge::stateful;
use crate::lang::eval::Symbol;

const DIGEST_BYTES: usize = 6;
const LONGEST_SHOWN: usize = 120;
/// Past this, an object keeps its names and one digest for each argument.
const MOST_LEAVES: usize = 64;

/// The blocks whose objects cannot be told apart once what is sensitive is left out.
pub fn named_by_secrets(inventory: &Inventory) -> impl Iterator<Item = Address> {
    let is_named_by_a_secret = |(address, leaves): &(&Address, &Vec<Leaf>)| {
        let is_name = |leaf: &&Leaf| {
            let keys: Vec<&str> = leaf.path.split(SEPARATOR).collect();
            naming::role(address.resource_type(), &keys) >= Role::Label
        };
        let is_secret = |leaf: &Leaf| leaf.kind == LeafKind::Secret;
        let mut names = leaves.iter().filter(is_name).peekable();
        leaves.iter().any(is_secret)
            && (names.peek().is_some() || address.has_index())
            && names.all(is_secret)
    };
    inventory.objects.iter().filter(is_named_by_a_secret).map(|(address, _)| address.without_keys())
}

pub fn note_secrets(inventory: &Inventory, outline: &mut Outline) {
    for (address, leaves) in &inventory.objects {
        let mut secrets = leaves.iter().filter(|leaf| leaf.kind == LeafKind::Secret).peekable();
        if let Some(code) =
            secrets.peek().and_then(|_| outline.blocks.get_mut(&address.without_keys()))
        {
            // Below a secret's argument, a key may be one too.
            let role = |leaf: &Leaf| {
                naming::role(address.resource_type(), &Vec::from_iter(leaf.path.split(SEPARATOR)))
            };
            code.secret.extend(secrets.map(|leaf| {
                if role(leaf) == Role::Content { argument(&leaf.path) } else { &leaf.path }
                    .to_owned()
            }));
        }
    }
}

/// What the other side holds to be secret is neither shown nor taken for an edit.
pub fn forget_secrets(inventory: &mut Inventory, other: &Outline) {
    if other.blocks.values().all(|code| code.secret.is_empty()) {
        return;
    }
    for (address, leaves) in &mut inventory.objects {
        let secret = other.code(address).into_iter().flat_map(|code| &code.secret);
        leaves.retain(|leaf| !secret.clone().any(|path| is_within(&leaf.path, path)));
    }
}

pub fn hide_values(inventory: &mut Inventory) {
    inventory.outputs.clear();
    for pin in inventory.pins.values_mut().flatten().filter(|pin| pin.is_secret) {
        *pin = std::mem::take(pin).blanked();
    }
    let mut blocks: HashMap<Address, Vec<&mut Vec<Leaf>>> = HashMap::default();
    for (address, leaves) in &mut inventory.objects {
        leaves.retain(|leaf| leaf.kind != LeafKind::Secret);
        blocks.entry(address.without_keys()).or_default().push(leaves);
    }
    for (block, mut objects) in blocks {
        let mut roles: HashMap<String, (Role, HashSet<String>)> = HashMap::default();
        for leaf in objects.iter().flat_map(|leaves| leaves.iter()) {
            let role = || {
                naming::role(block.resource_type(), &leaf.path.split(SEPARATOR).collect::<Vec<_>>())
            };
            let (_, values) =
                roles.entry(leaf.path.clone()).or_insert_with(|| (role(), HashSet::default()));
            values.extend((values.len() < 2).then(|| leaf.text.clone()));
        }
        let has_name = roles.values().any(|(role, _)| *role >= Role::Label);
        for leaves in &mut objects {
            for leaf in leaves.iter_mut() {
                let (role, values) = &roles[&leaf.path];
                let decides_loss = stateful::decides_loss(block.resource_type(), &leaf.path);
                let is_shown =
                    decides_loss || may_be_shown(leaf, *role, !has_name && values.len() > 1);
                if !is_shown || inventory.doubtful.contains(&leaf.text) {
                    hide(leaf, *role);
                }
            }
            if leaves.len() > MOST_LEAVES {
                condense(leaves, |leaf| {
                    roles.get(&leaf.path).is_some_and(|(role, _)| *role >= Role::Scope)
                });
            }
        }
    }
}

fn may_be_shown(leaf: &Leaf, role: Role, stands_for_a_name: bool) -> bool {
    let text = &leaf.text;
    let is_a_number = || naming::is_quantity(text) || naming::as_number(text).is_some();
    let is_a_reference = || {
        leaf.instances.len() == 1
            && naming::HANDLES
                .iter()
                .any(|handle| Symbol::spelled(text, []) == format!("${{.{handle}}}"))
    };
    text.len() <= LONGEST_SHOWN
        && match role {
            Role::Name | Role::Label => true,
            Role::Content => false,
            _ => {
                // A URL may hold a password, or be a secret itself, as a webhook's is.
                !naming::is_prose(text)
                    && !text.contains("://")
                    && (role == Role::Scope
                        || stands_for_a_name
                        || is_a_number()
                        || is_a_reference())
            }
        }
}

fn hide(leaf: &mut Leaf, role: Role) {
    leaf.text = digest(&leaf.text);
    let is_known = matches!(leaf.kind, LeafKind::Known | LeafKind::Hidden { is_known: true });
    leaf.kind = LeafKind::Hidden { is_known };
    if role == Role::Content {
        leaf.path = argument(&leaf.path).to_owned();
    }
}

fn condense(leaves: &mut Vec<Leaf>, is_kept: impl Fn(&Leaf) -> bool) {
    let mut arguments: BTreeMap<String, Digest> = BTreeMap::new();
    for leaf in leaves.extract_if(.., |leaf| !is_kept(leaf)) {
        let digest = arguments.entry(argument(&leaf.path).to_owned()).or_insert_with(Digest::new);
        *digest = digest.clone().with([&leaf.path, &leaf.text]);
    }
    let kind = LeafKind::Hidden { is_known: false };
    leaves.extend(arguments.into_iter().map(|(path, digest)| Leaf {
        path,
        text: digest.hex(DIGEST_BYTES),
        kind: kind.clone(),
        instances: Vec::new(),
    }));
}

fn digest(text: &str) -> String {
    Digest::new().with([text]).hex(DIGEST_BYTES)
}

/// One side may show a value that the other hides, as when a block gains a second instance.
pub fn reconcile(inventories: [&mut Inventory; 2]) {
    let leaves =
        inventories.into_iter().flat_map(|inventory| inventory.objects.values_mut().flatten());
    let (hidden, shown): (Vec<&mut Leaf>, Vec<&mut Leaf>) =
        leaves.partition(|leaf| matches!(leaf.kind, LeafKind::Hidden { .. }));
    let paths: HashSet<String> = hidden.iter().map(|leaf| leaf.path.clone()).collect();
    let known: HashMap<String, &Leaf> = shown
        .iter()
        .filter(|leaf| paths.contains(&leaf.path))
        .map(|leaf| (digest(&leaf.text), &**leaf))
        .collect();
    for leaf in hidden {
        if let Some(twin) = known.get(&leaf.text) {
            (leaf.text, leaf.kind) = (twin.text.clone(), twin.kind.clone());
        }
    }
}
