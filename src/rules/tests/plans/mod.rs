//! Small plans of invented types, each with its verdict.

mod drift;
mod firewall;
mod properties;
mod stateful;
mod updates;

use serde_json::{Value, json};

use crate::change::plan::read;
use crate::finding::Finding;
use crate::policy::Policy;
use crate::rules::Options;

/// Null on one side makes a create or a delete. A `"?"` in `after` is unknown, and makes a
/// replacement.
pub fn change(address: &str, before: Value, mut after: Value) -> Value {
    let unknown: Vec<String> = after
        .as_object()
        .into_iter()
        .flatten()
        .filter(|attribute| attribute.1 == "?")
        .map(|attribute| attribute.0.clone())
        .collect();
    unknown.iter().for_each(|key| drop(after.as_object_mut().unwrap().remove(key)));
    let actions = match () {
        _ if before.is_null() => json!(["create"]),
        _ if after.is_null() => json!(["delete"]),
        _ if !unknown.is_empty() => json!(["delete", "create"]),
        _ if before == after => json!(["no-op"]),
        _ => json!(["update"]),
    };
    let unknown = Value::from_iter(unknown.into_iter().map(|key| (key, true)));
    json!({ "address": address, "change": { "actions": actions, "before": before, "after": after, "after_unknown": unknown } })
}

pub fn judged(plan: Value, options: &Options) -> Vec<Finding> {
    let policy = Policy { options: options.clone(), ..Policy::default() };
    super::decided(policy, |unit| {
        unit.judge_plan(&read(plan.to_string().as_bytes()).unwrap(), || None)
    })
}

pub fn plan_of(changes: Vec<Value>) -> Value {
    json!({ "format_version": "1.2", "resource_changes": changes })
}

/// Such as `index_shift t.n[2]>t.n[1]`, with `?` for an ambiguous finding.
pub fn verdicts(plan: Value) -> Vec<String> {
    let verdict = |finding: &Finding| {
        let mapping = &finding.mapping;
        let matches: String =
            mapping.matches.iter().map(|pair| format!(" {}>{}", pair.from, pair.to)).collect();
        let doubt = if mapping.ambiguous || !finding.is_error() { "?" } else { "" };
        format!("{}{doubt}{matches}", finding.rule.name)
    };
    judged(plan, &Options::default()).iter().map(verdict).collect()
}

fn counted(block: &str, before: &[Value], after: &[Value]) -> Vec<Value> {
    let side = |all: &[Value], at| all.get(at).cloned().unwrap_or_default();
    (0..before.len().max(after.len()))
        .map(|at| change(&format!("{block}[{at}]"), side(before, at), side(after, at)))
        .collect()
}

fn renamed(from: &str, before: Value, to: &str, after: Value) -> Vec<Value> {
    vec![change(from, before, Value::Null), change(to, Value::Null, after)]
}

#[track_caller]
fn check(changes: Vec<Value>, expected: &[&str]) {
    assert_eq!(verdicts(plan_of(changes)), expected);
}

#[test]
fn any_attribute_may_name_an_object() {
    let shapes: [fn(&str) -> Value; 6] = [
        |value| json!({ "login": value, "size": 1 }),
        |value| json!({ "widget_id": value }),
        |value| json!({ "tags": { "Role": value }, "kind": "same" }),
        |value| json!({ "metadata": [{ "name": "same", "namespace": value }] }),
        |value| json!({ "name": "same", "members": [value, "admin"] }),
        |value| json!({ "input": value }),
    ];
    for shape in shapes {
        check(
            counted("x_widget.n", &["a", "b", "c"].map(shape), &["a", "c"].map(shape)),
            &["index_shift x_widget.n[2]>x_widget.n[1]"],
        );
        assert_eq!(
            verdicts(plan_of(counted(
                "x_widget.n",
                &["a", "b"].map(shape),
                &["b", "a"].map(shape)
            )))
            .len(),
            1
        );
        check(counted("x_widget.n", &["a", "b", "c"].map(shape), &["a", "z"].map(shape)), &[]);
    }
}

#[test]
fn a_mistyped_key_warns_and_hides_nothing() {
    let rekeyed = |address: &str, old: &str, new: &str| {
        let [from, to] = [old, new].map(|key| address.replace("KEY", &format!("{key:?}")));
        renamed(&from, json!({ "name": old }), &to, json!({ "name": new }))
    };
    for new in ["wroker-1", "workr-1", "Worker-1"] {
        check(rekeyed("t.n[KEY]", "worker-1", new), &["unmoved_rename?"]);
    }
    check(rekeyed("module.m[KEY].t.n", "worker", "wroker"), &["unmoved_rename?"]);
    let mut found = verdicts(plan_of(rekeyed("aws_dynamodb_table.n[KEY]", "worker", "wroker")));
    found.sort();
    assert_eq!(found, ["stateful_destroy", "unmoved_rename?"]);
    for (old, new) in [
        ("worker1", "worker2"),
        ("worker", "worker2"),
        ("app-prod", "app-pord"),
        ("reader", "leader"),
        ("zonea", "zoneb"),
        ("worker", "writer"),
    ] {
        check(rekeyed("t.n[KEY]", old, new), &[]);
    }
}

#[test]
fn two_attributes_may_name_it_together() {
    let grant = |(role, member)| json!({ "role": role, "member": member });
    let before = [("r", "a"), ("r", "b"), ("w", "a"), ("w", "b")].map(grant);
    check(
        counted("t.n", &before, &[("r", "b"), ("w", "b")].map(grant)),
        &["index_shift t.n[1]>t.n[0] t.n[3]>t.n[1]"],
    );
}

#[test]
fn a_name_that_stays_put_wins_but_a_number_made_from_the_index_does_not() {
    let host = |(at, owner): (usize, &str)| json!({ "name": format!("vm-{at}"), "owner": owner });
    check(counted("t.n", &[(0, "a"), (1, "b")].map(host), &[(0, "b")].map(host)), &[]);
    let rule = |(at, host): (usize, &str)| json!({ "priority": 100 + at, "range": format!("10.0.{at}.0/24"), "host": host });
    check(
        counted("t.n", &[(0, "a"), (1, "b"), (2, "c")].map(rule), &[(0, "a"), (1, "c")].map(rule)),
        &["index_shift t.n[2]>t.n[1]"],
    );
}

/// Marks the changes as replacements that `path` forces.
fn forced_by(path: &str, mut changes: Vec<Value>) -> Vec<Value> {
    for entry in &mut changes {
        let change = &mut entry["change"];
        if change["actions"] == json!(["update"]) && change["before"][path] != change["after"][path]
        {
            change["actions"] = json!(["delete", "create"]);
            change["replace_paths"] = json!([[path]]);
        }
    }
    changes
}

#[test]
fn two_readings_get_no_pairs_unless_a_replacement_decides() {
    let object = |(left, right): (&str, &str)| json!({ "left": left, "right": right });
    let before = [("a", "x"), ("b", "y"), ("c", "z")].map(object);
    let edited = counted("t.n", &before, &[("a", "x"), ("b", "z")].map(object));
    check(edited.clone(), &["index_shift?"]);
    check(forced_by("right", edited), &["index_shift t.n[2]>t.n[1]"]);

    let gone = counted("t.n", &before, &[]);
    let keyed = |keys: [&str; 3]| {
        let after = [("a", "y"), ("b", "x"), ("c", "z")].map(object);
        let created = keys
            .iter()
            .zip(after)
            .map(|(key, new)| change(&format!("t.n[\"{key}\"]"), Value::Null, new));
        gone.iter().cloned().chain(created).collect()
    };
    check(keyed(["p", "q", "r"]), &["unmoved_rename?"]);
    check(
        keyed(["a", "b", "c"]),
        &[r#"unmoved_rename t.n[0]>t.n["a"] t.n[1]>t.n["b"] t.n[2]>t.n["c"]"#],
    );
}

#[test]
fn a_value_that_passes_between_objects_with_no_name_is_a_value_shift_under_for_each() {
    let subnet = |key: &str, zone: &str, old: Option<u8>, new: u8| {
        let side = |third: u8| json!({ "place": zone, "range": format!("10.0.{third}.0/24") });
        change(&format!("t.n[\"{key}\"]"), old.map_or(Value::Null, side), side(new))
    };
    let changes = vec![
        subnet("one", "a", Some(0), 0),
        subnet("two", "b", None, 1),
        subnet("three", "c", Some(1), 2),
    ];
    check(forced_by("range", changes), &["value_shift"]);
}

#[test]
fn a_rename_is_found_beside_a_small_edit_only() {
    let rule = |port: u16, more: Value| {
        let mut rule = json!({ "group": "sg-1", "from_port": port, "ranges": "10.0.0.0/8" });
        rule.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        rule
    };
    let old = rule(22, json!({ "ttl": 5 }));
    let tagged = rule(22, json!({ "ttl": 9, "tags": { "Team": "ops" }, "logged": true }));
    check(renamed("t.a", old.clone(), "t.b", tagged), &["unmoved_rename t.a>t.b"]);
    check(renamed("t.a", old.clone(), "t.b", rule(23, json!({}))), &[]);
    check(renamed("t.a", old, "t.b", rule(22, json!({ "ranges": "10.1.0.0/16" }))), &[]);
}

#[test]
fn only_kindred_types_are_paired() {
    let named = json!({ "name": "n", "region": "eu" });
    let pair = |old: &str, new: &str| {
        renamed(&format!("{old}.a"), named.clone(), &format!("{new}.a"), named.clone())
    };
    check(pair("k_map", "k_map_v1"), &["unmoved_rename k_map.a>k_map_v1.a"]);
    check(pair("c_alb", "c_lb"), &["unmoved_rename c_alb.a>c_lb.a"]);
    check(pair("c_queue", "c_topic"), &["stateful_destroy?"]);
    check(pair("c_user", "d_user"), &[]);
    let inline = json!({ "name": "n", "role": "app", "id": "app:n" });
    check(renamed("c_role_policy.a", inline, "c_policy.a", json!({ "name": "n" })), &[]);
}

#[test]
fn a_chain_longer_than_the_limit_is_a_finding() {
    let chain = |links: usize| {
        let mut changes = counted(
            "t0.n",
            &["a", "b"].map(|name| json!({ "name": name, "id": format!("0{name}") })),
            &[json!({ "name": "b", "id": "?" })],
        );
        for link in 1..links {
            let child = |name| json!({ "parent": format!("{}{name}", link - 1), "id": format!("{link}{name}") });
            changes.extend(counted(
                &format!("t{link}.n"),
                &["a", "b"].map(child),
                &[json!({ "parent": "?", "id": "?" })],
            ));
        }
        verdicts(plan_of(changes)).contains(&"unverifiable".to_owned())
    };
    assert!(!chain(50) && chain(150));
}

#[test]
fn siblings_may_trade_a_setting() {
    let shapes: [fn(&str, &str) -> Value; 6] = [
        |name, value| json!({ "name": name, "owner": value }),
        |name, value| json!({ "name": name, "sku": [{ "name": value }], "key_name": value }),
        |name, value| json!({ "name": name, "tags": { "Name": value } }),
        |name, value| json!({ "login": name, "description": value }),
        |_, value| json!({ "instance_type": value }),
        |_, value| json!({ "workers": value.len() }),
    ];
    for shape in shapes {
        check(
            counted(
                "t.n",
                &[shape("a", "x"), shape("b", "yy")],
                &[shape("a", "yy"), shape("b", "x")],
            ),
            &[],
        );
    }
}

#[test]
fn under_for_each_a_name_can_shift_but_a_plain_value_is_traded() {
    let swap = |key: &str| {
        [("a", "x", "y"), ("b", "y", "x")].map(|(at, old, new)| {
            change(&format!("t.n[\"{at}\"]"), json!({ key: old }), json!({ key: new }))
        })
    };
    check(swap("owner").into(), &[]);
    check(swap("name").into(), &[r#"index_shift t.n["a"]>t.n["b"] t.n["b"]>t.n["a"]"#]);
}

#[test]
fn a_pool_may_be_resized_and_spread_anew() {
    let worker = |zone: &str| json!({ "subnet": zone, "tags": { "Role": "worker" } });
    check(counted("t.n", &["a", "b", "a", "b"].map(worker), &["b", "a", "b"].map(worker)), &[]);
    check(counted("t.n", &["a", "b", "a"].map(worker), &[]), &[]);
    check(counted("t.n", &["w-1", "w-2"].map(|name| json!({ "name": name })), &[]), &[]);
    check(
        counted("t.n", &["alice", "bob"].map(|name| json!({ "name": name })), &[]),
        &["mass_destroy"],
    );
}

#[test]
fn a_rename_is_found_beside_an_edit_but_not_across_scopes() {
    let object = |region: &str, size: u8| json!({ "name": "db", "region": region, "size": size });
    check(
        renamed("t.a", object("eu", 1), "module.m.t.b", object("eu", 2)),
        &["unmoved_rename t.a>module.m.t.b"],
    );
    check(renamed("t.a", object("eu", 1), "t.b", object("us", 1)), &[]);
    check(renamed("t.a", object("eu", 1), "u.a", object("eu", 1)), &[]);
    check(
        renamed(
            "t.a",
            json!({ "name": "p", "role": "aa", "id": "aa:p" }),
            "t.b",
            json!({ "name": "p", "role": "bb" }),
        ),
        &[],
    );
    check(
        renamed("t.a", json!({ "size": 1, "tags": { "Name": "a" } }), "t.b", json!({ "size": 1 })),
        &[],
    );
}

#[test]
fn look_alikes_keep_their_keys_or_stay_unpaired() {
    let pool = |block: &str, keys: [&str; 2], before: &Value, after: &Value| {
        keys.map(|key| change(&format!("{block}[{key}]"), before.clone(), after.clone()))
    };
    let worker = json!({ "size": 1 });
    let gone = pool("t.a", ["0", "1"], &worker, &Value::Null);
    check(
        [gone.clone(), pool("t.b", ["1", "0"], &Value::Null, &worker)].concat(),
        &["unmoved_rename t.a[0]>t.b[0] t.a[1]>t.b[1]"],
    );
    check(
        [gone, pool("t.a", ["\"x\"", "\"y\""], &Value::Null, &worker)].concat(),
        &["unmoved_rename?"],
    );
}

#[test]
fn a_nameless_object_shares_the_fate_of_its_key() {
    let plan = |new_name: &str| {
        let mut changes = renamed(
            "user.u[\"bob\"]",
            json!({ "name": "bob" }),
            "user.u[\"dave\"]",
            json!({ "name": new_name }),
        );
        changes.push(change("user.u[\"al\"]", json!({ "name": "al" }), json!({ "name": "al" })));
        changes.extend(renamed(
            "password.p[\"bob\"]",
            json!({ "length": 9 }),
            "password.p[\"dave\"]",
            json!({ "length": 9 }),
        ));
        verdicts(plan_of(changes))
    };
    assert!(plan("dave").is_empty());
    let password = json!({ "length": 9 });
    check(
        renamed("p.p[\"bob\"]", password.clone(), "p.p[\"dave\"]", password),
        &["unmoved_rename?"],
    );
    assert!(plan("bob").concat().contains("password.p[\"bob\"]>password.p[\"dave\"]"));
}

#[test]
fn a_dependent_follows_the_id_that_it_holds() {
    let parent = |name: &str| json!({ "name": name, "id": format!("id-{name}") });
    let child = |name: &str| json!({ "parent": format!("id-{name}") });
    let parents = counted("p.n", &["a", "b"].map(parent), &[json!({ "name": "b", "id": "?" })]);
    let pending = json!({ "parent": "?" });
    let lined_up = counted("c.n", &["a", "b"].map(child), std::slice::from_ref(&pending));
    check([parents.clone(), lined_up].concat(), &["index_shift p.n[1]>p.n[0] c.n[1]>c.n[0]"]);
    let pool =
        counted("c.n", &["a", "b", "a"].map(child), &[pending.clone(), pending.clone(), pending]);
    check([parents, pool].concat(), &["index_shift p.n[1]>p.n[0]"]);
}

#[test]
fn look_alikes_wait_for_their_parents_to_tell_them_apart() {
    let migrated = |(at, name): (usize, &str)| {
        let parent = json!({ "name": name, "id": format!("id-{name}") });
        let child = json!({ "name": "inline", "parent": format!("id-{name}") });
        [
            ("p", parent, json!({ "name": name })),
            ("c", child, json!({ "name": "inline", "parent": "?" })),
        ]
        .map(|(ty, old, new)| {
            renamed(&format!("{ty}.n[{at}]"), old, &format!("{ty}.n[\"{name}\"]"), new)
        })
        .concat()
    };
    check(
        [(0, "b"), (1, "a")].map(migrated).concat(),
        &[r#"unmoved_rename p.n[0]>p.n["b"] p.n[1]>p.n["a"] c.n[0]>c.n["b"] c.n[1]>c.n["a"]"#],
    );
}

#[test]
fn an_object_may_leave_a_module_that_stays() {
    let mut changes = renamed(
        "module.m[0].t.u[\"a\"]",
        json!({ "name": "a" }),
        "module.m[1].t.u[\"a\"]",
        json!({ "name": "a" }),
    );
    changes.extend([0, 1].map(|at| {
        change(&format!("module.m[{at}].t.other"), json!({ "size": 1 }), json!({ "size": 2 }))
    }));
    let findings = judged(plan_of(changes), &Options::default());
    assert_eq!(findings.iter().flat_map(|finding| &finding.mapping.matches).count(), 1);
}

#[test]
fn the_only_collection_of_a_module_that_is_switched_on_may_not_be_emptied() {
    let gone =
        |key| change(&format!("module.m[0].t.n[\"{key}\"]"), json!({ "name": key }), Value::Null);
    let mut plan = plan_of(["a", "b"].map(gone).into());
    let module = json!({ "resources": [{ "address": "t.n" }] });
    plan["configuration"] =
        json!({ "root_module": { "module_calls": { "m": { "module": module } } } });
    assert_eq!(verdicts(plan), ["mass_destroy"]);
}

#[test]
fn what_target_leaves_out_still_counts() {
    let changes = ["a", "b"]
        .map(|name| change(&format!("t.n[\"{name}\"]"), json!({ "name": name }), Value::Null));
    let mut plan = plan_of(changes.to_vec());
    assert_eq!(verdicts(plan.clone()), ["mass_destroy"]);
    plan["prior_state"] =
        json!({ "values": { "root_module": { "resources": [{ "address": "t.n[\"c\"]" }] } } });
    assert!(verdicts(plan).is_empty());
}
