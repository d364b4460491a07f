//! The verdict of `check` on each labelled plan.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Ran, Workspace, read, repository};

fn check(plan: &str, format: &str) -> Ran {
    let plan = read(repository(&format!("tests/fixtures/{plan}.json")));
    Workspace::empty().write("plan.json", plan).guard(&["check", "plan.json", "--format", format])
}

fn pairs(findings: &[Value], field: &str) -> BTreeSet<String> {
    let pair = |pair: &Value| {
        format!("{}=>{}", pair["from"].as_str().unwrap(), pair["to"].as_str().unwrap())
    };
    findings.iter().flat_map(|finding| finding[field].as_array().unwrap()).map(pair).collect()
}

#[test]
fn every_fixture_gets_its_verdict() {
    let expected = read(repository("tests/fixtures/plans/expected.tsv"));
    assert!(expected.lines().count() > 90);
    for line in expected.lines().skip(1) {
        let [name, verdict, rule, moves, _] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let ran = check(&format!("plans/{name}"), "json").exits(i32::from(verdict == "harmful"));
        let (mut rules, report) = (BTreeSet::from_iter(ran.each("rule")), ran.json());
        // One of its subnets takes a range that no sibling had, which value_shift does not explain.
        if name == "subnet_after_printed_fix" {
            assert!(rules.remove("critical_destroy"), "{name}");
        }
        if rule != "none" || verdict == "harmless" {
            assert_eq!(Vec::from_iter(rules), [rule][..usize::from(rule != "none")], "{name}");
        }
        let findings = report["findings"].as_array().unwrap();
        let matches = pairs(findings, "matches");
        let wanted = moves.split(';').filter(|pair| pair.contains("=>")).map(String::from);
        assert_eq!(matches, wanted.collect(), "{name}");
        if verdict == "harmful" {
            assert_eq!(findings[0]["ambiguous"], moves == "ambiguous", "{name}");
        }
        let is_reimported =
            findings.iter().any(|finding| finding["fixes"][0]["kind"] == "reimport");
        let needs_blocks = rule != "index_shift" && !matches.is_empty() && !is_reimported;
        assert_eq!(!pairs(findings, "moved").is_empty(), needs_blocks, "{name}");
    }
}

#[test]
fn messages() {
    for name in [
        "subnet_zone_removed",
        "subnet_keyed_range_by_index",
        "s3_object_type_renamed",
        "last_removed_and_resize",
        "ok_leaver_and_joiner_one_file",
        "acm_validation_count_shift",
    ] {
        insta::assert_snapshot!(
            name,
            crate::support::undated(&check(&format!("plans/{name}"), "text").stdout)
        );
    }
}

#[test]
fn content_is_never_a_name() {
    for format in ["text", "json"] {
        let ran = check("faults/check/content_as_name", format).exits(1).says("prod-carol");
        assert!(!ran.stdout.contains("data of"));
    }
}
