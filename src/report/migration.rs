//! What `migrate` prints: the diff, and a summary.

use std::hash::Hash;
use std::ops::Range;
use std::path::Path;

use foldhash::HashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::base::words::{count, listed, shown, visible, wrapped};
use crate::fix::migrate::{BlockSite, Declined, Migrated, Migration};

const WIDTH: usize = 96;

/// It has no context, and leaves out lines that are only aligned again: either may hold a secret.
pub fn diff(path: &Path, old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let [old_words, new_words] = [&old, &new].map(|lines| {
        lines.iter().map(|line| line.split_whitespace().collect()).collect::<Vec<Vec<&str>>>()
    });
    let name = visible(&shown(path));
    let mut text =
        format!("--- {}\n+++ {name}\n", if old.is_empty() { "/dev/null" } else { &name });
    for (removed, added) in hunks(&old_words, &new_words) {
        let [from, to] = [&removed, &added].map(|lines| {
            format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
        });
        let header = new[..added.start]
            .iter()
            .rfind(|line| line.starts_with(char::is_alphabetic) || line.starts_with('}'));
        let header = header
            .filter(|line| line.trim_end().ends_with('{'))
            .map_or(String::new(), |line| format!(" {}", visible(line)));
        text += &format!("@@ -{from} +{to} @@{header}\n");
        let lines = old[removed]
            .iter()
            .map(|line| ('-', line))
            .chain(new[added].iter().map(|line| ('+', line)));
        text.extend(lines.map(|(sign, line)| format!("{sign}{}\n", visible(line))));
    }
    text
}

/// The ranges of lines that go and come. A diff takes time in the square of the differences, so
/// the lines that only one side has, which are most of them, are left out of it.
fn hunks<Line: Hash + Ord>(old: &[Line], new: &[Line]) -> Vec<(Range<usize>, Range<usize>)> {
    let [(old_places, old_shared), (new_places, new_shared)] =
        [(old, new), (new, old)].map(|(own, other)| -> (Vec<usize>, Vec<&Line>) {
            let other: HashSet<&Line> = other.iter().collect();
            own.iter().enumerate().filter(|(_, line)| other.contains(line)).unzip()
        });
    let kept = capture_diff_slices(Algorithm::Patience, &old_shared, &new_shared)
        .into_iter()
        .filter(|operation| operation.tag() == DiffTag::Equal)
        .flat_map(|operation| operation.old_range().zip(operation.new_range()))
        .map(|(in_old, in_new)| (old_places[in_old], new_places[in_new]));
    let (mut hunks, mut next) = (Vec::new(), (0, 0));
    for pair in kept.chain([(old.len(), new.len())]) {
        if pair != next {
            hunks.push((next.0..pair.0, next.1..pair.1));
        }
        next = (pair.0 + 1, pair.1 + 1);
    }
    hunks
}

pub fn summary(
    migration: &Migration,
    cautions: &[String],
    is_root: bool,
    leaves_moves: bool,
) -> String {
    let Migration { migrated, declined, moves, .. } = migration;
    if migrated.is_empty() && declined.is_empty() {
        return "No block here takes its identity from a position.".to_owned();
    }
    let left: usize = declined.iter().map(|family| family.blocks.len()).sum();
    let mut paragraphs: Vec<String> = migrated
        .iter()
        .filter_map(remark)
        .chain(
            cautions.iter().map(|caution| wrapped(&format!("note: {}", visible(caution)), WIDTH)),
        )
        .chain(declined.iter().map(refusal))
        .collect();
    let tally = format!(
        "{} rewritten, with {}; {left} declined.",
        count(migrated.len(), "block"),
        count(moves.len(), "moved block")
    );
    let advice = match (leaves_moves, is_root) {
        _ if migrated.is_empty() => "",
        (true, _) => {
            " The keys change for every caller, so release this as a major version. Each caller gets their moved blocks from `diff --moved`."
        }
        (false, true) => {
            " The moved blocks fit the values at hand only. For a workspace with other values, `diff --base REV --var-file FILE` gives its own."
        }
        (false, false) => {
            " This folder is not a root module, and the moved blocks fit only the values at hand. If others call it with their own, pass --no-moved: these blocks would cross their objects."
        }
    };
    paragraphs.push(wrapped(&(tally + advice), WIDTH));
    format!("\n{}", paragraphs.join("\n\n"))
}

fn place(BlockSite { address, location }: &BlockSite) -> String {
    let location = location.as_ref().map(|at| format!(" ({}:{})", visible(&at.file), at.line));
    format!("{address}{}", location.unwrap_or_default())
}

fn remark(migrated: &Migrated) -> Option<String> {
    let Migrated { block, positional, is_proved, leftovers, .. } = migrated;
    let position = (!positional.is_empty()).then(|| {
        format!("still reads a position in {}, which may change when the list does. Write those values out.", listed(positional.iter().cloned()))
    });
    let unproved = (!is_proved).then(|| {
        "had no instance under any values that guard tried, so its key is untested.".to_owned()
    });
    let unread = (!leftovers.is_empty()).then(|| {
        format!("no longer reads {}, and nothing else does.", listed(leftovers.iter().cloned()))
    });
    let remarks: Vec<String> = [position, unproved, unread].into_iter().flatten().collect();
    (!remarks.is_empty())
        .then(|| wrapped(&format!("note: {} {}", place(block), remarks.join(" It ")), WIDTH))
}

fn refusal(Declined { blocks, reason }: &Declined) -> String {
    let blocks: String =
        blocks.iter().map(|block| format!("declined: {}\n", place(block))).collect();
    let reason: Vec<String> = wrapped(&format!("{}.", visible(reason)), WIDTH)
        .lines()
        .map(|line| format!("  {line}"))
        .collect();
    blocks + &reason.join("\n")
}
