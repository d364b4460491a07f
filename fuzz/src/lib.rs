//! One function for each fuzz target.

mod code;
mod command_line;

pub use code::{eval, syntax};
pub use command_line::command_line;
use terraform_provider_guard::fuzzing::{Address, Type, json, judge_plan, msgpack, read_plan};

/// Reads and judges a plan. One that is accepted holds a whole JSON document.
pub fn plan(bytes: &[u8]) {
    match read_plan(bytes) {
        Ok(plan) => {
            judge_plan(&plan);
            if bytes.starts_with(b"{") && !bytes.contains(&b'\n') {
                assert!(serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok());
            }
        }
        Err(fault) => assert!(!fault.to_string().is_empty()),
    }
}

/// An address that parses is printed in a form that parses to the same address.
pub fn address(bytes: &[u8]) {
    if let Ok(address) = String::from_utf8_lossy(bytes).parse::<Address>() {
        assert_eq!(address.to_string().parse().ok(), Some(address));
    }
}

/// The first line is a type, and the rest a value in either encoding. What decodes is sent back.
pub fn wire(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let ty = parts.next().and_then(|line| Type::parse(line).ok()).unwrap_or(Type::Dynamic);
    let bytes = parts.next().unwrap_or(bytes);
    let decoded = [msgpack::decode(bytes, &ty), json::decode(bytes, &ty)];
    for value in decoded.into_iter().flatten() {
        value.to_text();
        msgpack::encode(value, &ty).unwrap();
    }
}
