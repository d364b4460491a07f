use crate::analysis::remembered::by_id::{Instance, Known, Remembered};
use crate::analysis::remembered::{Memory, Planned};
use crate::base::address::Key;
use crate::finding::Finding;
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;
use crate::policy::Policy;
use crate::policy::list::{Audit, List, Naming};
use crate::report::{Venue, screen};
use crate::rules::guard_removed::Telling;
use crate::rules::*;

/// Instances as `key:id:name`. Digits are an index, `?` is unknown, and the name may be left out.
fn instances(text: &str) -> Vec<Instance> {
    let known = |text: &str| if text == "?" { Known::AtApply } else { Known::Is(text.to_owned()) };
    let instance = |word: &str| {
        let parts: Vec<&str> = word.split(':').collect();
        let named = |_| if parts[0].is_empty() { Key::None } else { Key::Name(parts[0].into()) };
        let key = parts[0].parse().map_or_else(named, Key::Index);
        Instance { key, id: known(parts[1]), name: parts.get(2).map(|name| known(name)) }
    };
    text.split_whitespace().map(instance).collect()
}

fn memory(text: &str) -> Memory {
    let remember = |instance: Instance| Remembered {
        id: instance.id.get().unwrap().clone(),
        name: instance.known_name().map(str::to_owned),
        key: instance.key,
    };
    let objects = instances(text).into_iter().map(remember).collect();
    Memory { address: "aws_s3_bucket.audit".parse().unwrap(), objects }
}

fn judged(before: &str, after: &str, adjust: impl Fn(&mut Planned)) -> Vec<Finding> {
    let memory = memory(before);
    let mut planned = Planned {
        address: memory.address.clone(),
        instances: Known::Is(instances(after)),
        allow_destroy: vec![],
        max_destroy: 0,
    };
    adjust(&mut planned);
    judge(&memory, &planned)
}

pub fn judge(memory: &Memory, planned: &Planned) -> Vec<Finding> {
    let policy = listing(Naming::NameOrKey, &planned.allow_destroy);
    super::decided(policy, |unit| unit.judge_instances(memory, planned, true))
}

fn removal(memory: &Memory, approved: &[String]) -> String {
    let exposed = crate::policy::Unit::new(listing(Naming::Name, approved)).exposed(memory);
    message(&guard_removed::remembered(memory, &exposed, approved, Telling::Full).unwrap())
}

fn rules(before: &str, after: &str, adjust: impl Fn(&mut Planned)) -> Vec<Rule> {
    judged(before, after, adjust).iter().map(|finding| finding.rule).collect()
}

fn said(before: &str, after: &str, adjust: impl Fn(&mut Planned)) -> String {
    judged(before, after, adjust).iter().map(message).collect::<Vec<_>>().join("\n\n---\n")
}

fn as_is(_: &mut Planned) {}

fn allowing(entries: &str) -> impl Fn(&mut Planned) {
    move |planned| planned.allow_destroy = entries.split(' ').map(str::to_owned).collect()
}

fn at_most(max: usize) -> impl Fn(&mut Planned) {
    move |planned| planned.max_destroy = max
}

fn renamed(planned: &mut Planned) {
    planned.address = "aws_s3_bucket.logs".parse().unwrap();
}

const THREE: &str = "0:i1:alice 1:i2:bob 2:i3:carol";

#[test]
fn messages() {
    let cases = [
        ("shift_by_replacement", said(THREE, "0:i1:alice 1:?:carol", as_is)),
        ("shift_in_place", said(THREE, "0:i1:alice 1:i2:carol", as_is)),
        ("prepend", said(THREE, "0:?:zed 1:?:alice 2:?:bob 3:?:carol", as_is)),
        ("keys_trade_names", said("a:i1:x b:i2:y", "a:i1:y b:i2:x", as_is)),
        ("rename_and_destroy", said(THREE, "a:?:alice c:?:carol", as_is)),
        ("crossed", said(THREE, "a:i1:alice b:i3:bob c:i2:carol", as_is)),
        ("whole_block_move_and_shift", said(THREE, "0:i1:alice 1:i2:carol", renamed)),
        ("duplicate_names", said("0:i1:w 1:i2:w", "a:?:w b:?:w", as_is)),
        ("id_changed_in_place", said(":bob:bob", ":rob:rob", as_is)),
        ("no_names", said("0:i1 1:i2 2:i3", "0:i1 1:?", as_is)),
        ("emptied", said(THREE, "", at_most(9))),
        ("over_max", said(THREE, "0:i1:alice", at_most(1))),
        ("unknown_name", said(THREE, "0:i1:alice 1:?:?", as_is)),
        ("unknown_ids", said(THREE, "", |input| input.instances = Known::AtApply)),
        ("index_as_approval", said(THREE, THREE, allowing("2"))),
        ("guard_removed", removal(&memory(THREE), &["bob".into()])),
    ];
    for (name, text) in cases {
        insta::assert_snapshot!(name, text);
    }
}

#[test]
fn approvals_go_by_id_name_or_key_but_never_by_index() {
    assert_eq!(rules(THREE, "0:i1:alice 1:i2:bob", allowing("carol")), []);
    assert_eq!(rules(THREE, "0:i1:alice 1:i2:bob", allowing("i3")), []);
    assert_eq!(rules("a:i1:x b:i2:y", "a:i1:x", allowing("b")), []);
    assert_eq!(
        rules(THREE, "0:i1:alice 1:i2:bob", allowing("2")),
        [destroy::RULE, unused_approval::RULE]
    );
}

#[test]
fn approving_the_removed_object_does_not_cover_the_bystander() {
    assert_eq!(rules(THREE, "0:i1:alice 1:?:carol", allowing("bob")), [index_shift::RULE]);
    assert_eq!(rules(THREE, "0:i1:alice 1:i2:carol", allowing("bob")), [index_shift::RULE]);
    assert_eq!(rules(THREE, "0:i1:alice 1:i2:carol", allowing("bob carol")), []);
}

#[test]
fn max_destroy_covers_plain_losses_only() {
    assert_eq!(rules(THREE, "0:?:alice 1:i2:bob", at_most(2)), []);
    assert_eq!(rules(THREE, "0:i1:alice 1:?:carol", at_most(9)), [index_shift::RULE]);
    assert_eq!(rules(THREE, "a:?:alice", at_most(9)), [unmoved_rename::RULE]);
    assert_eq!(rules("0:i1 1:i2", "0:?:b", at_most(9)), [destroy::RULE]);
}

#[test]
fn duplicates_pair_by_key_first() {
    assert_eq!(rules("0:i:w 1:i:w", "0:i:w 1:i:w 2:?:w", as_is), []);
    assert_eq!(rules("0:i1:w 1:i2:w 2:i3:w", "0:i1:w 1:i2:w", as_is), [destroy::RULE]);
    assert_eq!(rules("0:i1:w 1:i2:w", "0:?:w 1:?:w", as_is), [destroy::RULE]);
    assert_eq!(rules("0:i1:a 1:i2:b", "0:i1:a 1:i2:a", as_is), []);
}

#[test]
fn no_blocks_are_printed_that_terraform_would_refuse_or_ignore() {
    assert_eq!(rules("a:i1:x b:i2:y", "a:?:y", as_is), [index_shift::RULE]);
    assert_eq!(rules("a:i1:x", "a:?:new b:?:x", as_is), [index_shift::RULE]);
}

#[test]
fn an_unknown_name_matters_only_where_it_could_change_the_verdict() {
    assert_eq!(rules("0:i1:a", "0:i1:a 1:?:?", as_is), []);
    assert_eq!(rules("0:i1:a", "0:i1:z 1:?:?", as_is), [unverifiable::RULE]);
    assert_eq!(rules("", "", |input| input.instances = Known::AtApply), []);
}

#[test]
fn five_thousand_instances_fit_a_screen_except_for_moved_blocks() {
    let fleet = |item: &dyn Fn(usize) -> String| (0..5000).map(item).collect::<Vec<_>>().join(" ");
    let before = fleet(&|n| format!("{n}:i{n}:n{n}"));
    let messages = [
        said(&before, &fleet(&|n| format!("{n}:?:n{}", n + 1)), as_is),
        said(&before, &fleet(&|n| format!("{n}:?:n{n}")), as_is),
        said(&before, &fleet(&|n| format!("{n}:?:?")), as_is),
        said(&before, "", as_is),
        removal(&memory(&before), &[]),
    ];
    for message in messages {
        assert!(message.contains(" more") && message.lines().count() <= 30, "{message}");
    }
    let migration = judged(&before, &fleet(&|n| format!("k{n}:?:n{n}")), as_is);
    assert_eq!(
        migration.iter().flat_map(|finding| finding.fixes().flat_map(Fix::ready_moves)).count(),
        5000
    );
}

fn listing(naming: Naming, entries: &[String]) -> Policy {
    let audit = Audit::Guard("aws_s3_bucket.audit".parse().unwrap());
    Policy { lists: vec![List::new(naming, audit, entries.to_vec())], ..Policy::default() }
}

fn message(finding: &Finding) -> String {
    screen::message(finding, &Venue::Plan)
}
