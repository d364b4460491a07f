use std::collections::BTreeSet;

use fastrand::Rng;

use crate::analysis::keys::*;
use crate::rules::on_keys;

/// `?` is unknown and `~` is null.
fn set(keys: &str) -> KeySet {
    let element = |word: &str| match word {
        "?" => Element::Unknown,
        "~" => Element::Null,
        key => Element::Key(key.to_owned()),
    };
    keys.split_terminator(',').map(element).collect()
}

fn sets(named: &[(&str, &str)]) -> Expectation {
    let sets = named.iter().map(|(name, keys)| (name.to_string(), set(keys))).collect();
    Expectation { sets, ..Expectation::default() }
}

fn said(expectation: &Expectation) -> String {
    let findings = on_keys(expectation, &compare(expectation));
    findings
        .iter()
        .map(|finding| crate::report::screen::message(finding, &crate::report::Venue::Plan))
        .collect::<Vec<_>>()
        .join("\n\n---\n")
}

#[test]
fn messages() {
    let near = sets(&[("buckets", "bob,carol,dave,web-1"), ("policies", "Bob,carol ,daev,web-2")]);
    insta::assert_snapshot!("near_misses", said(&near));
    let everything = Expectation {
        subset_of: Some("all".into()),
        required: ["prod".to_owned()].into(),
        min_size: 3,
        pattern: Some("^[a-z]*$".parse().unwrap()),
        ..sets(&[("all", "prod,dev,dev,~,,X\n"), ("some", "prd,dev"), ("later", "?,?,prod")])
    };
    insta::assert_snapshot!("every_check", said(&everything));
}

#[test]
fn thousands_of_differences_fit_a_screen_and_missing_stays_complete() {
    let keys = |prefix: &str| (0..5000).map(|n| format!("{prefix}{n},")).collect::<String>();
    let expectation = sets(&[("a", &keys("north")), ("b", &keys("south"))]);
    insta::assert_snapshot!("thousands", said(&expectation));
    assert!(compare(&expectation).values().all(|keys| keys.len() == 5000));
}

fn random_keys(rng: &mut Rng, alphabet: &str) -> String {
    (0..rng.u8(..4))
        .map(|_| format!("{},", rng.choice(alphabet.as_bytes()).map(|byte| *byte as char).unwrap()))
        .collect()
}

fn plain(keys: &str) -> BTreeSet<&str> {
    keys.split_terminator(',').collect()
}

#[test]
fn the_verdict_agrees_with_plain_sets() {
    let rng = &mut Rng::with_seed(3);
    let mut passes = 0;
    for _ in 0..10_000 {
        let lists: Vec<_> = ["a", "b", "c"][..rng.usize(..4)]
            .iter()
            .map(|name| (*name, random_keys(rng, "xyz")))
            .collect();
        let lists: Vec<(&str, &str)> =
            lists.iter().map(|(name, keys)| (*name, keys.as_str())).collect();
        let superset = rng.choice(&lists).filter(|_| rng.bool()).map(|(name, _)| *name);
        let required = if rng.bool() { plain("x") } else { plain("") };
        let expectation = Expectation {
            subset_of: superset.map(str::to_owned),
            required: required.iter().map(|key| key.to_string()).collect(),
            min_size: rng.usize(..3),
            ..sets(&lists)
        };
        let missing = compare(&expectation);

        let union: BTreeSet<&str> = lists.iter().flat_map(|(_, keys)| plain(keys)).collect();
        let mut ok = true;
        for (name, keys) in &lists {
            let wanted = if superset.is_none_or(|largest| largest == *name) {
                &union | &required
            } else {
                required.clone()
            };
            let lacking = Vec::from_iter(&wanted - &plain(keys));
            assert_eq!(missing[name].iter().map(|(key, _)| *key).collect::<Vec<_>>(), lacking);
            let size = plain(keys).len();
            ok &= lacking.is_empty()
                && size == keys.matches(',').count()
                && size >= expectation.min_size;
        }
        assert_eq!(on_keys(&expectation, &missing).is_empty(), ok);
        passes += usize::from(ok && lists.len() > 1);
    }
    assert!(passes > 20);
}

/// Every way to fill the unknowns in.
fn resolutions(keys: &str) -> Vec<String> {
    if !keys.contains('?') {
        return vec![keys.to_owned()];
    }
    ["x", "y", "p", "q"].iter().flat_map(|key| resolutions(&keys.replacen('?', key, 1))).collect()
}

#[test]
fn an_answer_is_unknown_exactly_when_it_depends_on_an_unknown() {
    fn only<T: Ord>(answers: impl Iterator<Item = T>) -> Option<T> {
        let mut distinct: BTreeSet<T> = answers.collect();
        distinct.pop_first().filter(|_| distinct.is_empty())
    }
    let rng = &mut Rng::with_seed(4);
    for _ in 0..1000 {
        let (a, b) = (random_keys(rng, "xy?"), random_keys(rng, "xy?"));
        let (all_a, all_b) = (resolutions(&a), resolutions(&b));
        let pairs = || all_a.iter().flat_map(|a| all_b.iter().map(move |b| (plain(a), plain(b))));
        assert_eq!(set(&a).matches(&set(&b)), only(pairs().map(|(a, b)| a == b)), "{a} {b}");
        let difference = only(pairs().map(|(a, b)| Vec::from_iter(&a - &b)));
        assert_eq!(set(&a).without(&set(&b)), difference, "{a} {b}");
    }
}
