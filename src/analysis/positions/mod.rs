//! Follows references through a module, and notes what the rules ask about.

mod access;
mod across;
mod blocks;
pub mod code;
mod evaluate;
mod facts;
mod flow;
mod functions;
pub mod names;
mod numerals;
mod seen;
mod summary;

pub use across::each_target;
pub use facts::{
    CountIndex, Extent, Facts, KeyedBlock, ListSource, Provenance, Setting, SettingKind, Shape,
    Spelling, Taint, Unstable,
};
pub use flow::{Flow, Traced, shapes_the_object, type_of};
pub use numerals::{LARGEST_INDEX, Numerals};
pub use seen::{ArgumentContext, Churning, ListJoin, Pick, Seen, Splat, UsedPosition};
