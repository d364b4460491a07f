//! Chooses a group's key: the best element read that gives valid keys for the values.

use std::cmp::Reverse;

use super::code::{INDEX, ModuleCode, call};
use super::element_reads::{self, ElementRead};
use super::evaluation::{Evaluations, KeyTraits, length_variable};
use super::group::Member;
use super::repetition::OldRepetition;
use super::text::{Snippet, one_line, squeezed};
use crate::knowledge::naming::{self, Role};
use crate::lang::syntax::is_identifier;

const MOST_TRIED: usize = 40;
const MOST_PARTS: usize = 5;

#[derive(Clone)]
pub struct KeyChoice {
    /// In terms of `count.index`, or of `each` under `for_each`.
    pub snippet: Snippet,
    pub traits: KeyTraits,
}

/// `inherited` are the keys of the blocks that it follows from another list. The error is why the
/// most promising candidate fails.
pub fn choose<'a>(
    code: &ModuleCode<'a>,
    group: &[Member<'a>],
    inherited: &[String],
    evaluations: &mut Evaluations<'a>,
) -> Result<KeyChoice, String> {
    let picks = ranked_picks(code, group, evaluations);
    let candidates = candidates(&picks, evaluations.has_siblings(group))
        .into_iter()
        .chain(inherited.iter().cloned());
    let guessed = counted_element(code, group)
        .filter(|guess| !picks.iter().any(|pick| squeezed(&pick.element) == squeezed(guess)));
    let mut first_fault = None;
    for (text, is_guess) in candidates
        .take(MOST_TRIED)
        .map(|text| (text, false))
        .chain(guessed.map(|text| (text, true)))
    {
        let late = evaluations
            .has_unseen_callers()
            .then(|| lateness(code, group, &picks, &text))
            .flatten();
        match late.map_or_else(|| given(code, group, &text, evaluations), Err) {
            Ok(key) if !is_guess || key.traits.has_known_keys => return Ok(key),
            Ok(_) => {}
            Err(fault) => drop(first_fault.get_or_insert(fault)),
        }
    }
    Err(first_fault.unwrap_or_else(|| "nothing that the code sets names its instances: it takes only settings, contents or other objects by position".to_owned()))
}

/// Why a caller may pass a value that only its apply makes, which `count` allowed.
fn lateness<'a>(
    code: &ModuleCode<'a>,
    group: &[Member<'a>],
    picks: &[ElementRead],
    key: &str,
) -> Option<String> {
    let is_own_name =
        picks.iter().any(|pick| pick.text == key && pick.role == Role::Name && !pick.is_handle);
    let mut names = key.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let is_handle = picks.iter().any(|pick| pick.is_handle && key.contains(&pick.text))
        || (!is_own_name && names.any(element_reads::names_a_handle));
    let sign = match group.iter().find_map(|member| length_variable(code, &member.repetition)) {
        _ if is_handle => "is another object's id".to_owned(),
        Some(length) => {
            format!("comes from a list whose length is passed apart, in {}", length.address)
        }
        None => return None,
    };
    Some(format!(
        "the key {key} {sign}, so a caller may compute it in the same apply, too late for for_each"
    ))
}

pub fn given<'a>(
    code: &ModuleCode<'a>,
    group: &[Member<'a>],
    text: &str,
    evaluations: &mut Evaluations<'a>,
) -> Result<KeyChoice, String> {
    let snippet = Snippet::parse(text).ok_or("the key is not an expression")?;
    let traits = evaluations
        .assess(code, group, &snippet.expr)
        .map_err(|fault| format!("the key {text} {fault}"))?;
    Ok(KeyChoice { snippet, traits })
}

/// The element of the list that the group counts, though no argument may read it.
fn counted_element<'a>(code: &ModuleCode<'a>, group: &[Member<'a>]) -> Option<String> {
    let OldRepetition::Counted(length) = &group.first()?.repetition else { return None };
    let collection = length.collection.filter(|collection| code.reference(collection).is_some())?;
    Some(format!("{}[{INDEX}]", code.text(collection)))
}

fn ranked_picks<'a>(
    code: &ModuleCode<'a>,
    group: &[Member<'a>],
    evaluations: &mut Evaluations<'a>,
) -> Vec<ElementRead> {
    let mut picks: Vec<ElementRead> =
        group.iter().flat_map(|member| element_reads::of(code, member)).collect();
    picks.truncate(MOST_TRIED * MOST_TRIED);
    let mut elements: Vec<&ElementRead> =
        picks.iter().filter(|pick| pick.is_counted || pick.text == pick.element).collect();
    elements.dedup_by_key(|pick| pick.element.clone());
    let implied: Vec<ElementRead> = elements
        .into_iter()
        .take(MOST_TRIED)
        .flat_map(|pick| implied(pick, group, evaluations))
        .collect();
    picks.extend(implied);

    // An address is printed everywhere, and must not change when a size does.
    picks.retain(|pick| ![Role::Setting, Role::Content].contains(&pick.role));
    picks.sort_by_key(|pick| Reverse((rank(pick), !pick.is_optional, pick.is_trigger)));
    let mut seen = foldhash::HashSet::default();
    picks.retain(|pick| seen.insert(squeezed(&pick.text)));
    picks
}

/// A map's keys where its values are picked, and the attributes of an element that is an object.
fn implied<'a>(
    pick: &ElementRead,
    group: &[Member<'a>],
    evaluations: &mut Evaluations<'a>,
) -> Vec<ElementRead> {
    let Some(element) = Snippet::parse(&pick.element) else { return Vec::new() };
    let mut map = None;
    element.expr.walk(&mut |inner| map = map.or(call(inner, "values").and_then(<[_]>::first)));
    if let Some(map) =
        map.filter(|_| pick.index == INDEX).and_then(|map| element.text.get(map.span.range()))
    {
        let text = one_line(format!("keys({map})[{INDEX}]"));
        return vec![ElementRead {
            element: text.clone(),
            text,
            role: Role::Name,
            is_optional: false,
            is_handle: false,
            ..pick.clone()
        }];
    }
    let attribute = |name: String| {
        let role = naming::role("", &[&name]);
        let is_wanted = is_identifier(&name) && (role >= Role::Label || pick.text == pick.element);
        is_wanted.then(|| ElementRead {
            text: format!("{}.{name}", pick.element),
            role,
            is_optional: true,
            has_fallback: false,
            is_handle: false,
            ..pick.clone()
        })
    };
    evaluations.attributes(group, &element.expr).into_iter().filter_map(attribute).collect()
}

fn rank(pick: &ElementRead) -> u8 {
    let is_whole = pick.text == pick.element;
    match (pick.role >= Role::Label, pick.is_counted) {
        (true, true) => 6,
        (false, true) if is_whole && pick.role != Role::Remark => 5,
        (true, false) => 4,
        (false, _) if pick.role == Role::Remark => u8::from(pick.is_counted && is_whole),
        (false, true) => 3,
        (false, false) => 2,
    }
}

/// Single values where they name an object, or are seen to be unique. Otherwise several together.
fn candidates(picks: &[ElementRead], has_siblings: bool) -> Vec<String> {
    let picks: Vec<&ElementRead> = picks.iter().filter(|pick| rank(pick) > 0).collect();
    let joined = |parts: &[&ElementRead]| {
        format!(
            "\"{}\"",
            parts.iter().map(|pick| format!("${{{}}}", pick.text)).collect::<Vec<_>>().join("-")
        )
    };
    let mut factors: Vec<&ElementRead> = Vec::new();
    for pick in picks.iter().filter(|pick| pick.is_counted) {
        factors.extend(factors.iter().all(|factor| factor.index != pick.index).then_some(pick));
    }
    let is_a_product =
        factors.len() > 1 && factors.iter().any(|factor| factor.index.contains(['%', '/']));
    let product = is_a_product.then(|| joined(&factors));

    let (sure, unsure): (Vec<&ElementRead>, Vec<&ElementRead>) =
        picks.iter().partition(|pick| rank(pick) >= 4 || pick.text == pick.element);
    let mut parts: Vec<&ElementRead> = picks
        .iter()
        .copied()
        .filter(|pick| !pick.is_optional || pick.has_fallback)
        .take(MOST_PARTS)
        .collect();
    if parts.len() < 2 {
        parts = picks.iter().copied().take(MOST_PARTS).collect();
    }
    let pairs = (0..parts.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    let pairs = pairs.map(|(first, second)| joined(&[parts[first], parts[second]]));
    let all = (parts.len() > 1).then(|| joined(&parts));
    let texts = |picks: Vec<&ElementRead>| {
        picks.into_iter().map(|pick| pick.text.clone()).collect::<Vec<_>>()
    };
    let fewest_first: Vec<String> = texts(unsure).into_iter().chain(pairs).collect();
    let (early, late) =
        if has_siblings { (fewest_first, Vec::new()) } else { (Vec::new(), fewest_first) };
    product.into_iter().chain(texts(sure)).chain(early).chain(all).chain(late).collect()
}
