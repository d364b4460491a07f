//! Whichever finding is approved, and however, a loss that it did not name stays an error.

use fastrand::Rng;

use super::decided;
use super::revisions::predicted;
use crate::base::address::AddressSet;
use crate::finding::Finding;
use crate::policy::approval::{Approval, Approvals, Terms};
use crate::policy::list::{Audit, List, Naming};
use crate::policy::{Policy, Unit};

/// Buckets named from a list, and others named after a generated name.
fn estate(rng: &mut Rng) -> String {
    let mut names = vec!["al", "bob", "cy", "di"];
    names.retain(|_| rng.u8(..4) > 0);
    let [pet, list, single] = [["name", "pet"], ["team", "group"], ["logs", "audit"]]
        .map(|names| names[usize::from(rng.u8(..3) == 0)]);
    let repeat = match rng.u8(..3) {
        0 => "for_each = toset(local.names); bucket = each.key",
        _ => "count = length(local.names); bucket = local.names[count.index]",
    };
    let blocks = [
        format!("locals {{ names = {names:?} }}"),
        format!("resource \"random_pet\" \"{pet}\" {{ prefix = \"acme\" }}"),
        format!("resource \"aws_s3_bucket\" \"data\" {{ bucket = random_pet.{pet}.id }}"),
        format!("resource \"aws_s3_bucket\" \"{list}\" {{; {repeat}; }}"),
        format!("resource \"aws_s3_bucket\" \"{single}\" {{ bucket = \"old-{}\" }}", rng.u8(..2)),
    ];
    blocks[..rng.usize(3..=5)].join("; ")
}

fn ways_past(finding: &Finding) -> [Policy; 2] {
    let terms =
        Terms { file: String::new(), root: ".".to_owned(), today: jiff::civil::date(2027, 1, 8) };
    let entries = Vec::from_iter(finding.losses.iter().map(|loss| Approval::of(loss, &terms)));
    let fingerprint =
        List::new(Naming::Fingerprint, Audit::None, [finding.fingerprint.to_string()]);
    [
        Policy { approvals: vec![(Approvals::new(&entries).into(), terms)], ..Policy::default() },
        Policy { lists: vec![fingerprint], ..Policy::default() },
    ]
}

#[test]
fn no_approval_passes_a_loss_that_its_finding_did_not_name() {
    let mut tried = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let prediction = predicted(&estate(rng), &estate(rng), seed % 3 > 0);
        let errors = |policy| {
            let mut findings = decided(policy, |unit: &mut Unit| unit.judge_revisions(&prediction));
            findings.retain(Finding::is_error);
            findings
        };
        let buckets = prediction
            .plan
            .changes
            .iter()
            .filter(|change| change.address.resource_type() == "aws_s3_bucket");
        let lost = Vec::from_iter(
            buckets.filter(|change| change.destroys()).map(|change| &change.address),
        );
        for approved in errors(Policy::default()) {
            for policy in ways_past(&approved) {
                let left = errors(policy);
                assert!(!left.contains(&approved), "seed {seed}: {approved:?}");
                let named: AddressSet =
                    left.iter().chain([&approved]).flat_map(Finding::lost).cloned().collect();
                assert!(
                    lost.iter().all(|bucket| named.covers(bucket)),
                    "seed {seed}: {lost:?} after {approved:?}"
                );
                tried += 1;
            }
        }
    }
    assert!(tried > 300, "{tried}");
}
