//! `fileset`.

use std::collections::BTreeSet;
use std::io::ErrorKind;

use globset::{GlobBuilder, GlobMatcher};

use super::call::{TextCall, TextOutcome, TextStop, key};
use super::files::{explain, locate};
use super::paths::clean;
use crate::lang::eval::{Data, Type, Value};

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];
/// Only a loop of links goes deeper.
const DEEPEST_FOLDER: usize = 64;
const COST_OF_LISTING: usize = 50;

/// What lies between two slashes of a pattern.
enum Segment {
    AnyFolders,
    Name { glob: GlobMatcher, counts_characters: bool },
}

impl Segment {
    fn parse(text: &str) -> TextOutcome<Self> {
        if text == "**" {
            return Ok(Self::AnyFolders);
        }
        // Terraform's versions and the crate each read these in their own way.
        if text.contains("[!") || text.contains("[]") || (text.contains('[') && text.contains('\\'))
        {
            return Err(TextStop::Inexact);
        }
        let glob = GlobBuilder::new(text).backslash_escape(true).empty_alternates(true).build();
        let glob = glob.map_err(|_| TextStop::Inexact)?.compile_matcher();
        Ok(Self::Name { glob, counts_characters: text.contains(['?', '[']) })
    }
}

pub fn fileset(call: &mut TextCall) -> TextOutcome {
    let (base, pattern) = (clean(call.text(0)?), call.text(1)?);
    if base.contains(WILDCARDS) {
        return Err(TextStop::Inexact);
    }
    let pattern = clean(&format!("{base}/{pattern}"));
    // The search starts in the last folder that the pattern names outright.
    let fixed = pattern.split(WILDCARDS).next().unwrap_or_default();
    let start = fixed.trim_end_matches(|character| character != '/');
    let segments = pattern.get(start.len()..).unwrap_or_default().split('/');
    call.host.spend(segments.clone().count().saturating_mul(COST_OF_LISTING))?;
    let segments = segments.map(Segment::parse).collect::<TextOutcome<Vec<_>>>()?;
    let names = (search(start, &segments, call)?.iter())
        .map(|path| Ok(key(&relative(path, &base)?)))
        .collect::<TextOutcome<BTreeSet<_>>>()?;
    Ok(Data::Set(Type::String, names.iter().map(|name| Value::string(name)).collect()).into())
}

fn search(start: &str, segments: &[Segment], call: &mut TextCall) -> TextOutcome<Vec<String>> {
    let (mut found, mut pending) = (Vec::new(), vec![(start.to_owned(), segments, 0)]);
    while let Some((folder, segments, depth)) = pending.pop() {
        let Some((segment, rest)) = segments.split_first() else { continue };
        if depth > DEEPEST_FOLDER {
            return Err(TextStop::Inexact);
        }
        let entries = match call.host.files().list(&locate(&folder, call)) {
            Ok(entries) => entries,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                continue;
            }
            Err(error) => return Err(explain(&error)),
        };
        call.host.spend(COST_OF_LISTING + entries.len())?;
        if matches!(segment, Segment::AnyFolders) {
            pending.push((folder.clone(), rest, depth));
        }
        for entry in entries {
            let name =
                entry.path.file_name().and_then(|name| name.to_str()).ok_or(TextStop::Inexact)?;
            let inside = match segment {
                Segment::AnyFolders => segments,
                // The crate counts bytes.
                Segment::Name { counts_characters: true, .. } if !name.is_ascii() => {
                    return Err(TextStop::Inexact);
                }
                Segment::Name { glob, .. } if glob.is_match(name) => rest,
                Segment::Name { .. } => continue,
            };
            if entry.is_folder {
                pending.push((format!("{folder}{name}/"), inside, depth + 1));
            } else if rest.is_empty() {
                found.push(format!("{folder}{name}"));
            }
        }
    }
    Ok(found)
}

fn relative(path: &str, base: &str) -> TextOutcome<String> {
    let names = |path| str::split(path, '/').filter(|name| !["", "."].contains(name));
    let shared = names(path).zip(names(base)).take_while(|(ours, theirs)| ours == theirs).count();
    if names(base).skip(shared).any(|name| name == "..") {
        return Err(TextStop::Inexact);
    }
    let up = names(base).skip(shared).map(|_| "..");
    Ok(clean(&up.chain(names(path).skip(shared)).collect::<Vec<_>>().join("/")))
}
