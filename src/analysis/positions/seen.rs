//! What the rules ask about, as it was met in one block.

use std::rc::Rc;

use super::{Facts, KeyedBlock, ListSource, Spelling, Taint};
use crate::knowledge::naming::{self, Role};
use crate::lang::syntax::{Expr, Span};

#[derive(Default)]
pub struct Seen<'a> {
    pub picks: Vec<Pick<'a>>,
    pub splats: Vec<Splat>,
    pub joins: Vec<ListJoin>,
    /// `count.index` itself goes into an argument, as in `worker-3`.
    pub numbers_itself: bool,
    /// It goes into text or a nested value, and not only into a plain number such as a priority.
    pub numbers_its_text: bool,
    /// The strongest name that `count.index` itself goes into.
    pub numbered_name: Option<Role>,
    /// The argument that names the object, if nothing computed goes into it.
    pub fixed_name: Option<&'a str>,
    pub positions: Vec<UsedPosition<'a>>,
    pub churning: Vec<Churning>,
}

/// An argument that is unknown again and again.
pub struct Churning {
    /// Through nested blocks, with dots.
    pub path: String,
    pub span: Span,
    pub source: Rc<str>,
}

/// An argument that is made from a position in some lists.
pub struct UsedPosition<'a> {
    pub argument: &'a str,
    pub span: Span,
    pub lists: Rc<[ListSource]>,
}

/// An element taken by a number: `list[i]`, `element(list, i)` and their like.
pub struct Pick<'a> {
    pub span: Span,
    pub collection: Facts<'a>,
    pub index: Taint,
    /// The index, where it is written out.
    pub literal: Option<f64>,
    pub spelling: Spelling,
    /// The index is made from the collection's own length.
    pub is_from_length: bool,
    pub context: ArgumentContext<'a>,
}

#[derive(Clone, Default)]
pub struct ArgumentContext<'a> {
    /// The block's own argument or nested block.
    pub argument: &'a str,
    /// The innermost key, such as `Name` within `tags`.
    pub key: &'a str,
    /// The conditions that decide whether this is evaluated.
    pub conditions: Vec<&'a Expr>,
    /// Inside `try()` or `can()`.
    pub forgiving: bool,
}

impl ArgumentContext<'_> {
    /// What the attribute's name says, in a resource of this type.
    pub fn role(&self, ty: &str) -> Role {
        let path = [self.argument, self.key];
        naming::role(ty, if self.argument == self.key { &path[..1] } else { &path })
    }
}

pub struct Splat {
    pub span: Span,
    pub legacy: bool,
    /// What it runs over, if that is one.
    pub keyed_block: Option<KeyedBlock>,
    /// Any map of objects that it runs over, where `try()` or `can()` hides the failure.
    pub hidden_map: Option<Span>,
}

/// Two lists whose elements belong together by position alone.
pub struct ListJoin {
    pub span: Span,
    pub lists: [Vec<ListSource>; 2],
}
