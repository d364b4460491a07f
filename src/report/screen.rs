//! A finding as its reader sees it: ended by its way out, and cut to fit a screen.

use super::words::count;
use super::{Finding, Fix, Part};

const SCREEN_LINES: usize = 60;
/// How many rows, blocks or lines of each part to try, from the most generous down.
const CUTS: [usize; 9] = [SCREEN_LINES, 24, 12, 8, 6, 4, 3, 2, 1];

/// Where a finding is shown, which decides how it is approved and where the rest of it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Venue {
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
        cuts.find(|cut| height(cut) <= SCREEN_LINES).unwrap_or_else(|| self.cut_to(1, venue))
    }

    fn cut_to(&self, most: usize, venue: Venue) -> Self {
        let body = self.body.iter().flat_map(|part| cut(part, most, venue));
        let hidden = self.excerpts.len().saturating_sub(most);
        let hidden =
            (hidden > 0).then(|| Part::Text(format!("... and {}.", count(hidden, "more place"))));
        Self {
            address: self.address.clone(),
            location: self.location.clone(),
            title: self.title.clone(),
            excerpts: self.excerpts.iter().take(most).cloned().collect(),
            body: hidden.into_iter().chain(body).chain(self.way_out(venue)).collect(),
            mapping: None,
            fingerprint: self.fingerprint.clone(),
            ..*self
        }
    }
}

fn cut(part: &Part, most: usize, venue: Venue) -> Vec<Part> {
    // A line of code is a fraction of a block, and a short rewrite is of no use in halves.
    let most_lines = most.saturating_mul(5);
    match part {
        Part::Table { header, rows, omitted } => vec![Part::Table {
            header,
            rows: rows.iter().take(most).cloned().collect(),
            omitted: omitted + rows.len().saturating_sub(most),
        }],
        Part::Fix(fix) if fix.len() > most => {
            marked(&fix.first(most).code(), most, fix.len(), whole_fix(fix, venue))
        }
        Part::Code(code) if code.lines().count() > most_lines => {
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
