//! All that guard knows of providers.

pub mod condition;
pub mod facts;
pub mod firewall;
pub mod forcing;
pub mod ids;
pub mod module_sources;
pub mod naming;
pub mod secrecy;
pub mod stakes;
