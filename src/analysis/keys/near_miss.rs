//! The key that was probably meant.

/// Shorter keys are all one typo apart.
const SHORTEST_WITH_A_TYPO: usize = 3;

/// The closest candidate and how it differs. It takes one pass, and only keys that a message
/// shows are looked up, so the whole search is linear.
pub fn find<'a>(
    key: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<(&'a str, &'static str)> {
    let difference = |other: &str| {
        if lowercase(key.chars()).eq(lowercase(other.chars())) {
            Some((0, "differs only in case"))
        } else if lowercase(unspaced(key)).eq(lowercase(unspaced(other))) {
            Some((1, "differs in its spaces"))
        } else {
            one_typo_apart(key, other).then_some((2, "is one typo away"))
        }
    };
    let near = candidates.filter_map(|other| Some((difference(other)?, other)));
    near.min().map(|((_, how), other)| (other, how))
}

/// Whether two keys differ only by a slip in one long word. Another first or last letter makes
/// another word, as in `reader` and `leader`, or `zonea` and `zoneb`.
pub fn is_mistyped_word(old: &str, new: &str) -> bool {
    const SHORTEST_WORD: usize = 5;
    let words = |key| str::split(key, |c: char| !c.is_alphabetic());
    let rest = |key| str::matches(key, |c: char| !c.is_alphabetic());
    let mut differing = words(old).zip(words(new)).filter(|(old, new)| old != new);
    let (Some((a, b)), None) = (differing.next(), differing.next()) else { return false };
    let [a, b] = [a, b].map(|word| Vec::from_iter(lowercase(word.chars())));
    let is_another_word =
        a != b && a.len() == b.len() && (a[1..] == b[1..] || a[..a.len() - 1] == b[..b.len() - 1]);
    a.len().max(b.len()) >= SHORTEST_WORD
        && rest(old).eq(rest(new))
        && !is_another_word
        && (a == b || one_typo_apart(&String::from_iter(a), &String::from_iter(b)))
}

fn lowercase(chars: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    chars.flat_map(char::to_lowercase)
}

fn unspaced(key: &str) -> impl Iterator<Item = char> {
    key.chars().filter(|c| !c.is_whitespace())
}

/// Keys that differ in a digit, such as `web-1` and `web-2`, are siblings rather than typos.
fn one_typo_apart(a: &str, b: &str) -> bool {
    let shared = |(x, y): (char, char)| (x == y).then_some(x.len_utf8());
    let head: usize = a.chars().zip(b.chars()).map_while(shared).sum();
    let (x, y) = (&a[head..], &b[head..]);
    let tail: usize = x.chars().rev().zip(y.chars().rev()).map_while(shared).sum();
    let (x, y) = (&x[..x.len() - tail], &y[..y.len() - tail]);
    a.len().max(b.len()) >= SHORTEST_WITH_A_TYPO
        && [x, y].iter().all(|rest| rest.chars().nth(2).is_none())
        && !x.chars().chain(y.chars()).all(|c| c.is_ascii_digit())
        && strsim::osa_distance(x, y) == 1
}
