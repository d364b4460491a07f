//! Where an object's id lies within a value, and the code that tests it.

use crate::base::address::{Address, Key, Quoted, Step};
use crate::lang::load::{Definition, Module, references_in};
use crate::lang::syntax::{Expr, ExprKind, is_identifier};

#[derive(Clone)]
pub struct Sight {
    /// From the module at hand. An unknown key stands for each key, and has a [`Hop::Each`].
    pub object: Vec<Step>,
    pub way: Vec<Hop>,
    pub end: End,
    /// Other objects, whose id stands there instead if they exist.
    pub shadows: Vec<Vec<Step>>,
    /// Of several sights of one object, the one with the least is taken.
    pub detours: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Hop {
    Field(String),
    Index(usize),
    /// Into each instance of the object's step that lies so far from its last.
    Each {
        from_end: usize,
        keys: Keys,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Keys {
    /// `[0]`, or nothing.
    Switch,
    Indexes,
    Names,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Id,
    /// An id, or else null or "" while the object is switched off.
    IdOrBlank,
    /// What `can` makes of an id.
    Flag,
}

impl Keys {
    pub fn of(block: &Definition, module: &Module) -> Option<Self> {
        match (block.get("count"), block.get("for_each")) {
            (Some(count), _) => {
                Some(if may_exceed_one(count, module) { Self::Indexes } else { Self::Switch })
            }
            (None, for_each) => for_each.map(|_| Self::Names),
        }
    }
}

pub fn may_exceed_one(count: &Expr, module: &Module) -> bool {
    const MOST_STEPS: usize = 100;
    let mut waiting = vec![count];
    for _ in 0..MOST_STEPS {
        let Some(count) = waiting.pop().map(Expr::bare) else { return false };
        let local = || {
            let reference =
                references_in(count).into_iter().next().filter(|found| found.rest.is_empty())?;
            module
                .definition(&reference.address)
                .filter(|_| reference.address.starts_with("local."))?
                .get("value")
        };
        match &count.kind {
            ExprKind::Number(number) if *number == "0" || *number == "1" => {}
            ExprKind::Conditional(parts) => waiting.extend(&parts[1..]),
            ExprKind::Access(_) if let Some(value) = local() => waiting.push(value),
            _ => return true,
        }
    }
    true
}

impl Sight {
    pub fn of_id(attribute: &str, detours: usize) -> Self {
        Self {
            object: Vec::new(),
            way: vec![Hop::Field(attribute.to_owned())],
            end: End::Id,
            shadows: Vec::new(),
            detours,
        }
    }

    /// From within one instance of a block to the block as a whole.
    pub fn within(mut self, block: &Definition, module: &Module) -> Self {
        let keys = Keys::of(block, module);
        let step = Step {
            block: block.address.as_str().into(),
            key: keys.map_or(Key::None, |_| Key::Unknown),
        };
        self.way.splice(..0, keys.map(|keys| Hop::Each { from_end: self.object.len(), keys }));
        for steps in self.shadows.iter_mut().chain([&mut self.object]) {
            steps.insert(0, step.clone());
        }
        self
    }

    pub fn behind(mut self, hop: Hop) -> Self {
        self.way.insert(0, hop);
        self
    }

    /// What is left after taking one field or element, if the id lies there.
    pub fn through(mut self, taken: &Hop) -> Option<Self> {
        match (self.way.first()?, taken) {
            (&Hop::Each { from_end, keys }, _) => {
                let at = self.object.len().checked_sub(from_end + 1)?;
                self.object[at].key = match (taken, keys) {
                    (Hop::Field(name), Keys::Names) => Key::Name(name.into()),
                    (&Hop::Index(index), Keys::Switch | Keys::Indexes) => Key::Index(index),
                    _ => return None,
                };
                // The other instances are out of sight now.
                self.detours += if keys == Keys::Switch { 0 } else { PARTIAL };
            }
            (first, _) if first != taken => return None,
            _ => {}
        }
        self.way.remove(0);
        Some(self)
    }

    pub fn is_partial(&self) -> bool {
        self.detours >= PARTIAL
    }

    pub fn has_a_loop(&self) -> bool {
        self.way
            .iter()
            .any(|hop| matches!(hop, Hop::Each { keys: Keys::Indexes | Keys::Names, .. }))
    }

    /// Reads a switch as `[0]` where no loop follows. That is shorter, and depends on less.
    pub fn with_plain_switches(mut self) -> Self {
        for hop in self.way.iter_mut().rev() {
            match *hop {
                Hop::Each { from_end, keys: Keys::Switch } if self.end != End::Flag => {
                    let at = self.object.len() - from_end - 1;
                    (self.object[at].key, *hop) = (Key::Index(0), Hop::Index(0));
                }
                Hop::Each { .. } => break,
                _ => {}
            }
        }
        self
    }

    /// The address, with `[*]` for each loop in [`Self::code`].
    pub fn pattern(&self) -> String {
        let step = |step: &Step| match &step.key {
            Key::Unknown => format!("{}[*]", step.block),
            key => format!("{}{key}", step.block),
        };
        Vec::from_iter(self.object.iter().map(step)).join(".")
    }

    /// True for an object that stays, unknown for one that is new or replaced, and false for none.
    pub fn code(&self) -> String {
        self.code_from(
            self.object.first().map(|step| step.block.to_string()).unwrap_or_default(),
            &self.way,
            0,
        )
    }

    fn code_from(&self, mut value: String, mut way: &[Hop], depth: usize) -> String {
        while let Some((hop, rest)) = way.split_first() {
            match hop {
                Hop::Field(name) if is_identifier(name) => value += &format!(".{name}"),
                Hop::Field(name) => value += &format!("[{}]", Quoted(name)),
                Hop::Index(index) => value += &format!("[{index}]"),
                // Flags are in the right shape already.
                Hop::Each { .. }
                    if self.end == End::Flag
                        && way.iter().all(|hop| matches!(hop, Hop::Each { .. })) =>
                {
                    break;
                }
                Hop::Each { .. } => {
                    let number = if depth == 0 { String::new() } else { (depth + 1).to_string() };
                    let inner = self.code_from(format!("v{number}"), rest, depth + 1);
                    return format!(
                        "{{ for k{number}, v{number} in {value} : k{number} => {inner} }}"
                    );
                }
            }
            way = rest;
        }
        match self.end {
            End::Id => format!("can({value})"),
            End::IdOrBlank => format!("can(coalesce({value}))"),
            End::Flag => value,
        }
    }
}

/// The detours of a sight that shows only one of several instances.
const PARTIAL: usize = 1000;

/// Each `[*]` becomes an unknown key.
pub fn parse_pattern(pattern: &str) -> Option<Address> {
    pattern.replace("[*]", "[?]").parse().ok()
}
