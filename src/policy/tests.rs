use jiff::civil::date;

use super::approval::Approval;
use super::approval::{Approvals, Terms};
use super::list::{Audit, List, Naming};
use super::settings::Settings;
use super::unit::Approved;
use super::{Policy, Unit};
use crate::analysis::changes::Affected;
use crate::base::address::Address;

/// Each object is its address and its name.
fn approved(policy: &Policy, objects: &[(&str, &str)]) -> Vec<bool> {
    let addresses: Vec<Address> =
        objects.iter().map(|(address, _)| address.parse().unwrap()).collect();
    let affected = addresses.iter().zip(objects).map(|(address, (_, name))| Affected {
        address,
        stored: address,
        names: Vec::from_iter(Some(*name).filter(|name| !name.is_empty())),
        is_lost: true,
    });
    Unit::new(policy.clone())
        .excuse(&Vec::from_iter(affected))
        .into_iter()
        .map(|answer| answer != Approved::Nothing)
        .collect()
}

fn with_entry(entry: &str, root: &str) -> Policy {
    let approvals = Settings::parse(&format!("[[approval]]\n{entry}")).unwrap().approvals;
    let terms = Terms { file: String::new(), root: root.to_owned(), today: date(2027, 1, 8) };
    Policy { approvals: vec![(Approvals::new(&approvals).into(), terms)], ..Policy::default() }
}

#[test]
fn an_approval_holds_for_its_address_name_root_and_days() {
    let objects =
        [("module.a[0].t.n[1]", "prod"), ("module.a[1].t.n[0]", "staging"), ("module.b.t.n", "")];
    for (entry, expected) in [
        ("address = 'module.a'\nuntil = 2027-01-08", [true, true, false]),
        ("address = 'module.a'\nuntil = 2027-01-07", [false; 3]),
        ("address = 'module.a.t.n[1]'\nuntil = '2027-01-08'", [true, false, false]),
        ("address = 'module.a'\nname = 'staging'\nuntil = 2027-01-08", [false, true, false]),
        ("address = 'module.b.t.n'\nname = 'prod'\nuntil = 2027-01-08", [false; 3]),
        ("address = 'module.b'\nroot = './envs/prod/'\nuntil = 2027-01-08", [false, false, true]),
        ("address = 'module.b'\nroot = 'envs/test'\nuntil = 2027-01-08", [false; 3]),
        ("address = 't.n'\nuntil = 2027-01-08", [false; 3]),
    ] {
        assert_eq!(approved(&with_entry(entry, "envs/prod"), &objects), expected, "{entry}");
    }
}

#[test]
fn a_bad_approval_is_an_error_that_names_its_fault() {
    for (entry, fault) in [
        ("address = 't.n'", "until"),
        ("address = 't.n'\nuntil = 'next week'", "no date"),
        ("address = 't.n'\nuntil = 2027-02-30", "line 3"),
        ("address = 't.n'\nuntil = 2027-01-08T10:00:00Z", "no date"),
        ("address = 't.n'\nuntil = 7", "must be a date"),
        ("address = 't'\nuntil = 2027-01-08", "not an address"),
        ("address = 't.n'\nuntil = 2027-01-08\nnmae = 'x'", "nmae"),
    ] {
        let text = format!("[[approval]]\n{entry}");
        let error = Settings::parse(&text).err().unwrap();
        assert!(error.to_string().contains(fault), "{entry}: {error:?}");
    }
}

#[test]
fn a_printed_approval_reads_back_whatever_its_texts() {
    let alphabet: Vec<char> = "$%{}\"'\\\n\u{1b}\u{202e}]é#".chars().collect();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..2000 {
        let mut text =
            || String::from_iter((0..rng.u8(..6)).map(|_| rng.choice(&alphabet).unwrap()));
        let address = "t.n"
            .parse::<Address>()
            .unwrap()
            .with_key(crate::base::address::Key::Name(text().into()));
        let approval = Approval {
            address,
            name: Some(text()),
            root: None,
            until: date(2027, 1, 8),
            reason: Some(text()),
        };
        assert_eq!(Settings::parse(&approval.toml()).unwrap().approvals, [approval]);
    }
}

#[test]
fn a_name_approves_one_type_and_only_a_guards_own_list_takes_keys() {
    let policy = |naming| Policy {
        lists: vec![List::new(naming, Audit::None, ["x".to_owned()])],
        ..Policy::default()
    };
    assert_eq!(
        approved(&policy(Naming::Name), &[("t.a", "x"), ("t.b", "x"), ("t.c[\"x\"]", "")]),
        [true, true, false]
    );
    assert_eq!(approved(&policy(Naming::NameOrKey), &[("t.c[\"x\"]", "")]), [true]);
    assert_eq!(approved(&policy(Naming::Name), &[("t.a", "x"), ("u.a", "x")]), [false, false]);
}

#[test]
fn a_stray_space_changes_no_pattern_and_a_quoted_limit_is_explained() {
    assert_eq!(Settings::parse("protect = [' t\u{a0}']").unwrap().protect, ["t"]);
    let error = Settings::parse("max_destroy = '3'").err().unwrap();
    assert!(error.to_string().ends_with("expected a whole number"), "{error}");
}
