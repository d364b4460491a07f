//! A finding as its reader sees it: ended by its way out, and cut to fit a screen.

use crate::base::words::count;
use crate::judge::finding::{Finding, Part};
use crate::judge::fix::Fix;

const SCREEN_LINES: usize = 60;
/// The cuts to try in turn. Rows go first, since a fix is of most use whole.
const CUTS: [Cut; 10] = [
    Cut { rows: SCREEN_LINES, blocks: SCREEN_LINES },
    Cut { rows: 6, blocks: SCREEN_LINES },
    Cut { rows: 4, blocks: SCREEN_LINES },
    Cut { rows: 2, blocks: SCREEN_LINES },
    Cut { rows: 8, blocks: 8 },
    Cut { rows: 8, blocks: 4 },
    Cut { rows: 8, blocks: 2 },
    Cut { rows: 4, blocks: 2 },
    Cut { rows: 4, blocks: 1 },
    SHORTEST,
];
const SHORTEST: Cut = Cut { rows: 1, blocks: 1 };
const LINES_IN_A_BLOCK: usize = 5;

/// The most to show of each table, and of each fix or piece of code.
#[derive(Clone, Copy)]
struct Cut {
    rows: usize,
    blocks: usize,
}

/// Where a finding is shown, which decides how it is approved and where the rest of it is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Venue {
    #[default]
    Cli,
    Provider,
}

impl Finding {
    /// The fingerprint and, for an error, the line that approves it.
    pub(super) fn way_out(&self, venue: Venue) -> Vec<Part> {
        let fingerprint = &self.fingerprint;
        if !self.is_error() || !self.approvable {
            return vec![Part::Text(format!("Fingerprint: {fingerprint}"))];
        }
        let how = match venue {
            Venue::Cli => "pass that to --approve or add it to .guard.toml",
            Venue::Provider => "add it to provider \"guard\"",
        };
        vec![
            Part::Text(format!("Fingerprint: {fingerprint}. To accept this as it is, {how}:")),
            Part::Code(format!("approve = [\"{fingerprint}\"]")),
        ]
    }

    /// `height` gives the lines that a finding takes where it is shown.
    pub fn for_screen(&self, venue: Venue, height: impl Fn(&Self) -> usize) -> Self {
        let mut cuts = CUTS.into_iter().map(|most| self.cut_to(most, venue));
        cuts.find(|cut| height(cut) <= SCREEN_LINES).unwrap_or_else(|| self.cut_to(SHORTEST, venue))
    }

    fn cut_to(&self, most: Cut, venue: Venue) -> Self {
        let body = self.body.iter().flat_map(|part| cut(part, most, venue));
        let hidden = self.excerpts.len().saturating_sub(most.rows);
        let hidden =
            (hidden > 0).then(|| Part::Text(format!("... and {}.", count(hidden, "more place"))));
        Self {
            address: self.address.clone(),
            location: self.location.clone(),
            plan: self.plan.clone(),
            title: self.title.clone(),
            excerpts: self.excerpts.iter().take(most.rows).cloned().collect(),
            body: hidden.into_iter().chain(body).chain(self.way_out(venue)).collect(),
            mapping: None,
            fingerprint: self.fingerprint.clone(),
            ..*self
        }
    }
}

fn cut(part: &Part, most: Cut, venue: Venue) -> Vec<Part> {
    let most_lines = most.blocks * LINES_IN_A_BLOCK;
    match part {
        Part::Table { header, rows, omitted } => vec![Part::Table {
            header,
            rows: rows.iter().take(most.rows).cloned().collect(),
            omitted: omitted + rows.len().saturating_sub(most.rows),
        }],
        Part::Fix(fix) if fix.len() > most.blocks => {
            marked(&fix.first(most.blocks).code(), most.blocks, fix.len(), whole_fix(fix, venue))
        }
        Part::Code(code) | Part::Command(code) if code.lines().count() > most_lines => {
            let start: Vec<&str> = code.lines().take(most_lines).collect();
            let whole = match venue {
                Venue::Cli => "--format json has every line.",
                Venue::Provider => "The guard's `message` output has every line.",
            };
            marked(&start.join("\n"), most_lines, code.lines().count(), whole)
        }
        whole => vec![whole.clone()],
    }
}

/// The mark is also inside the code, where it is copied along.
fn marked(start: &str, shown: usize, total: usize, whole: &str) -> Vec<Part> {
    vec![
        Part::Code(format!("{}\n# CUT: {} more not shown", start.trim_end(), total - shown)),
        Part::Text(format!("This is INCOMPLETE: only {shown} of {total}. {whole}")),
    ]
}

fn whole_fix(fix: &Fix, venue: Venue) -> &'static str {
    match (venue, fix.ready_moves().is_empty()) {
        (Venue::Cli, false) => "--moved FILE writes them all.",
        (Venue::Cli, true) => "--format json has them all, under fixes.",
        (Venue::Provider, false) => {
            "For all of them, plan with -out=tfplan, even if that fails, and run \
             `terraform-provider-guard check tfplan --moved moved.tf`."
        }
        (Venue::Provider, true) => {
            "For all of them, plan with -out=tfplan, even if that fails, and run \
             `terraform-provider-guard check tfplan --format json`."
        }
    }
}
