//! Functions on paths that read no file.

use super::call::{TextCall, TextOutcome, TextStop, string};

const MACHINE: TextStop = TextStop::Unknown("a path that depends on the machine");

/// The shortest path that reads the same, as Go makes it before it opens a file.
pub fn clean(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut names = Vec::new();
    for name in path.split('/').filter(|name| !["", "."].contains(name)) {
        if name != ".." || (names.pop_if(|last| *last != "..").is_none() && root.is_empty()) {
            names.push(name);
        }
    }
    if names.is_empty() && root.is_empty() {
        ".".into()
    } else {
        root.to_owned() + &names.join("/")
    }
}

pub fn outside_home(path: &str) -> TextOutcome<&str> {
    if path.starts_with('~') { Err(MACHINE) } else { Ok(path) }
}

pub fn absolute(call: &mut TextCall) -> TextOutcome {
    let path = call.text(0)?;
    if path.starts_with('/') { string(clean(path)) } else { Err(MACHINE) }
}

pub fn base_name(call: &mut TextCall) -> TextOutcome {
    let path = call.text(0)?;
    let nameless = if path.is_empty() { "." } else { "/" };
    string(path.rsplit('/').find(|name| !name.is_empty()).unwrap_or(nameless))
}

pub fn folder_name(call: &mut TextCall) -> TextOutcome {
    string(clean(call.text(0)?.trim_end_matches(|character| character != '/')))
}
