//! Settings and approvals: findings go in, and a decision comes out.

pub mod settings;
