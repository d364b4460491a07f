//! `guard:ignore` comments, and the code that each speaks for.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use crate::base::failure::Failure;
use crate::finding::rule::Rule;
use crate::lang::load::Module;
use crate::lang::syntax::{Body, Comment, Span};

/// For each file and rule, the bytes that are covered: sorted, and apart.
#[derive(Default)]
pub struct Ignores(HashMap<(u32, Rule), Vec<Range<usize>>>);

/// From the start of each comment and expression of a file to its end. The braces and line ends
/// inside them are not the file's own.
type Pieces = HashMap<usize, usize>;

impl Ignores {
    /// A comment that names none of the `known` rules is among the failures.
    pub fn of(module: &Module, known: &[Rule]) -> (Self, Vec<Failure>) {
        let mut comments: BTreeMap<u32, Vec<&Comment>> = BTreeMap::new();
        for comment in &module.comments {
            comments.entry(comment.span.file).or_default().push(comment);
        }
        let (mut ignores, mut failures, mut pieces) = (Self::default(), Vec::new(), None);
        for (number, mut comments) in comments {
            let Some(file) = module.files.get(number as usize) else { continue };
            let text = &file.text;
            if !comments.iter().any(|comment| directive(text, comment).is_some()) {
                continue;
            }
            comments.sort_by_key(|comment| comment.span);
            let pieces = &pieces.get_or_insert_with(|| pieces_by_file(module))[number as usize];
            let mut ends = HashMap::default();
            for (comment, start) in comments.iter().zip(starts(text, &comments)) {
                let Some(names) = directive(text, comment) else { continue };
                let covered = comment.within.map(Span::range).unwrap_or_else(|| {
                    start..*ends.entry(start).or_insert_with(|| end_of_item(text, start, pieces))
                });
                match rules_in(names, known) {
                    Ok(rules) => rules.into_iter().for_each(|rule| {
                        ignores.0.entry((number, rule)).or_default().push(covered.clone());
                    }),
                    Err(cause) => failures.push(file.failure(comment.span.range().start, cause)),
                }
            }
        }
        for ranges in ignores.0.values_mut() {
            ranges.sort_by_key(|range| (range.start, usize::MAX - range.end));
            ranges.dedup_by(|inner, outer| inner.end <= outer.end);
        }
        (ignores, failures)
    }

    pub fn cover(&self, rule: Rule, span: Span) -> bool {
        let start = span.range().start;
        self.0.get(&(span.file, rule)).is_some_and(|ranges| {
            let next = ranges.partition_point(|range| range.end <= start);
            ranges.get(next).is_some_and(|range| range.contains(&start))
        })
    }
}

/// The text after the marker, if this is a `guard:ignore` comment.
fn directive<'a>(text: &'a str, comment: &Comment) -> Option<&'a str> {
    let marks = ['#', '/', '*', '"', ' ', '\t'];
    let rest = text.get(comment.span.range())?.trim_start_matches(marks);
    Some(rest.strip_prefix("guard:ignore")?.trim_end_matches(marks))
}

fn rules_in(directive: &str, known: &[Rule]) -> Result<Vec<Rule>, String> {
    let text = directive.replace(", ", ",");
    let names = text.split_whitespace().next().ok_or("write the rule's name after guard:ignore")?;
    names.trim_end_matches(':').split(',').map(|name| Rule::named(name, known)).collect()
}

/// Where the code begins that each comment speaks for: on its own line, or else after it.
fn starts(text: &str, comments: &[&Comment]) -> Vec<usize> {
    let (mut starts, mut from, mut code_on_line) = (Vec::new(), 0, None);
    let spans = comments.iter().map(|comment| comment.span.range());
    for (passed, comment) in spans.chain(std::iter::once(text.len()..text.len())).enumerate() {
        let gap = text.get(from..comment.start).unwrap_or_default();
        if let Some(blank) = gap.find(|c: char| !c.is_whitespace()) {
            starts.resize(passed, from + blank);
        }
        let line = gap.rfind('\n').map_or(0, |at| at + 1);
        let code = gap[line..].find(|c: char| !c.is_whitespace()).map(|at| from + line + at);
        code_on_line = code_on_line.filter(|_| line == 0).or(code);
        starts.extend(code_on_line);
        from = comment.end;
    }
    starts.resize(comments.len(), text.len());
    starts
}

/// The end of the line on which all that the first line opens is closed again.
fn end_of_item(text: &str, mut at: usize, pieces: &Pieces) -> usize {
    let mut depth = 0_usize;
    while let Some(byte) = text.as_bytes().get(at) {
        match (pieces.get(&at), byte) {
            (Some(&end), _) if end > at => at = end - 1,
            (_, b'{') => depth += 1,
            (_, b'}') => depth = depth.saturating_sub(1),
            (_, b'\n') if depth == 0 => break,
            _ => {}
        }
        at += 1;
    }
    at
}

fn pieces_by_file(module: &Module) -> Vec<Pieces> {
    let mut files = vec![Pieces::default(); module.files.len()];
    let mut add = |span: Span| {
        if let Some(pieces) = files.get_mut(span.file as usize) {
            pieces.entry(span.range().start).or_insert(span.range().end);
        }
    };
    module.comments.iter().for_each(|comment| add(comment.span));
    let mut bodies: Vec<&Body> =
        module.definitions.iter().map(|definition| &definition.body).collect();
    while let Some(body) = bodies.pop() {
        for attribute in &body.attributes {
            attribute.value.walk(&mut |expression| add(expression.span));
        }
        bodies.extend(body.blocks.iter().map(|block| &block.body));
    }
    files
}
