use serde_json::{Value, json};

use super::{change, check, plan_of, verdicts};

fn created(address: &str, after: Value) -> Value {
    change(address, Value::Null, after)
}

fn kept(address: &str, values: Value) -> Value {
    change(address, values.clone(), values)
}

fn drifted(drift: Vec<Value>, changes: Vec<Value>) -> Vec<String> {
    let mut plan = plan_of(changes);
    plan["resource_drift"] = drift.into();
    verdicts(plan)
}

#[test]
fn only_data_that_is_made_again_empty_has_vanished() {
    let remade = |addresses: &[&str], value: &str| {
        let object = |address, value| json!({ "name": address, "value": value });
        let gone = addresses.iter().map(|at| change(at, object(at, "old"), Value::Null));
        drifted(gone.collect(), addresses.iter().map(|at| created(at, object(at, value))).collect())
    };
    assert_eq!(remade(&["aws_s3_bucket.a", "aws_dynamodb_table.b"], "old"), ["vanished_object"]);
    assert_eq!(remade(&["aws_ssm_parameter.a"], "new"), ["vanished_object"]);
    assert_eq!(remade(&["aws_ssm_parameter.a", "aws_route_table.b"], "old"), [""; 0]);
    let bucket = json!({ "bucket": "b" });
    let gone = vec![change("aws_s3_bucket.a", bucket.clone(), Value::Null)];
    assert_eq!(drifted(gone.clone(), Vec::new()), [""; 0]);
    assert_eq!(drifted(gone, vec![kept("aws_s3_bucket.a", bucket)]), [""; 0]);
}

#[test]
fn a_dropped_block_is_shared_only_with_a_part_of_the_same_owner() {
    let beside = |element: Value, part: Value, expected: &[&str]| {
        let side = |all: Value| json!({ "id": "net-1", "name": "main", "subnet": all });
        let update = change("c_network.n", side(json!([element])), side(json!([])));
        check(vec![update, kept("c_subnet.s", part)], expected);
    };
    let part = json!({ "id": "s-1", "name": "data", "network": "net-1", "cidr": "a", "via": "b" });
    for element in
        [json!({ "id": "s-1" }), json!({ "name": "data" }), json!({ "range": "a", "via": "b" })]
    {
        beside(element, part.clone(), &["shared_object"]);
    }
    beside(json!({ "id": "s-2", "name": "data" }), part.clone(), &[]);
    beside(json!({ "range": "c", "via": "b" }), part, &[]);
    beside(json!({ "id": "s-1" }), json!({ "id": "s-1", "network": "net-2" }), &[]);
}

#[test]
fn a_whole_list_may_lose_only_the_members_that_the_code_gave_it() {
    let list = "aws_iam_group_membership.m";
    let users = |users: &[&str]| json!({ "group": "ops", "users": users });
    let drift = || vec![change(list, users(&["a", "b"]), users(&["a", "b", "c"]))];
    let to = |after| drifted(drift(), vec![change(list, users(&["a", "b", "c"]), users(after))]);
    assert_eq!(to(&["a", "b"]), ["shared_object?"]);
    assert_eq!(to(&["a", "c"]), [""; 0]);
    let new = created(list, users(&["a"]));
    check(vec![new.clone()], &["shared_object?"]);
    check(vec![new, created("aws_iam_group.g", json!({ "name": "ops" }))], &[]);
}
