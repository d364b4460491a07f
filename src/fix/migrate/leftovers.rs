//! The local values that only a `count` read.

use foldhash::HashSet;

use super::code::ModuleCode;
use super::edits::Edited;
use crate::lang::edit::files::Rewritten;
use crate::lang::load::{self, Definition, Kind};

pub struct UnreadLocals<'b> {
    edited: HashSet<&'b str>,
    /// The local values that the rewritten files name.
    named: HashSet<&'b str>,
}

impl<'b> UnreadLocals<'b> {
    pub fn new(edited: &'b [Edited<'_>], files: &'b [Rewritten]) -> Self {
        let ends_a_name = |letter: char| !letter.is_alphanumeric() && !"_-".contains(letter);
        let named = files.iter().flat_map(|file| file.new.split("local.").skip(1));
        Self {
            edited: edited.iter().map(|edited| edited.definition.address.as_str()).collect(),
            named: named.filter_map(|rest| rest.split(ends_a_name).next()).collect(),
        }
    }

    pub fn of(&self, code: &ModuleCode<'_>, block: &Definition) -> Vec<String> {
        let read = block.get("count").into_iter().flat_map(load::references_in);
        let mut unread: Vec<String> = read
            .filter_map(|reference| code.module.definition(&reference.address))
            .filter(|local| local.kind == Kind::Local && !self.named.contains(local.name()))
            .filter(|local| {
                let users = code.users(&local.address);
                users.first().is_some_and(|first| first.address == block.address)
                    && users.iter().all(|user| self.edited.contains(user.address.as_str()))
            })
            .map(|local| local.address.clone())
            .collect();
        unread.sort();
        unread.dedup();
        unread
    }
}
