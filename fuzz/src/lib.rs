//! guard has no library, so the modules under test are compiled here from its sources.

#![allow(dead_code, unused_imports)]

#[path = "../../src/address.rs"]
mod address;
#[path = "../../src/changes/mod.rs"]
mod changes;
#[path = "../../src/config/mod.rs"]
mod config;
#[path = "../../src/eval/mod.rs"]
mod eval;
#[path = "../../src/identity/mod.rs"]
mod identity;
#[path = "../../src/pattern.rs"]
mod pattern;
#[path = "../../src/plan/mod.rs"]
mod plan;
#[path = "../../src/report/mod.rs"]
mod report;
#[path = "../../src/state_mv/mod.rs"]
mod state_mv;
#[path = "../../src/stateful.rs"]
mod stateful;
#[path = "../../src/syntax/mod.rs"]
mod syntax;

mod code;

pub use code::{eval, syntax};

/// The wire values alone, without the server.
#[path = "../../src/plugin"]
mod plugin {
    pub mod json;
    pub mod msgpack;
    mod types;
    mod value;

    pub use types::Type;
    pub use value::{Number, Object, Value};

    pub fn parse_type(json: &[u8]) -> Option<Type> {
        Type::parse(json).ok()
    }
}

/// Reads and judges a plan. One that is accepted holds a whole JSON document.
pub fn plan(bytes: &[u8]) {
    match plan::read(bytes) {
        Ok(plan) => {
            let options = changes::Options { refactor: true, ..Default::default() };
            changes::judge(&plan, &options).render(report::Format::Text, false);
            if bytes.starts_with(b"{") && !bytes.contains(&b'\n') {
                assert!(serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok());
            }
        }
        Err(fault) => assert!(!fault.to_string().is_empty()),
    }
}

/// An address that parses is printed in a form that parses to the same address.
pub fn address(bytes: &[u8]) {
    if let Ok(address) = String::from_utf8_lossy(bytes).parse::<address::Address>() {
        assert_eq!(address.to_string().parse().ok(), Some(address));
    }
}

/// The first line is a type, and the rest a value in either encoding. What decodes is sent back.
pub fn wire(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let ty = parts.next().and_then(plugin::parse_type).unwrap_or(plugin::Type::Dynamic);
    let bytes = parts.next().unwrap_or(bytes);
    let decoded = [plugin::msgpack::decode(bytes, &ty), plugin::json::decode(bytes, &ty)];
    for value in decoded.into_iter().flatten() {
        value.to_text();
        plugin::msgpack::encode(value, &ty).unwrap();
    }
}
