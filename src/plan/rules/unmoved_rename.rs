//! An object is declared under a new address, and no `moved` block says so.

use super::Hit;
use super::displacement::{self, Index};
use crate::identity::explain;
use crate::plan::causes::Cause;
use crate::report::Fix;

pub fn hit(index: &Index<'_>, cause: &Cause) -> Option<Hit> {
    let finding = explain::unmoved_rename(displacement::site(cause)?, &displacement::lead(cause));
    let moved = index.merger.merge(&displacement::certain(cause), |_| false);
    let finding = displacement::with_dependents(finding, cause)
        .fix("Add this to the root module:", Fix::AddMoves(moved));
    displacement::finish(cause, finding)
}
