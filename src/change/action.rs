//! What a plan does to an object.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    NoOp,
    /// In state, but left out by `-target`. It has no values.
    Untargeted,
    Create,
    Update,
    Replace,
    Delete,
    Forget,
}
