use serde_json::{Value, json};

use super::{change, check, judged, plan_of, verdicts};
use crate::base::pattern::Patterns;
use crate::rules::Options;

fn deleted(address: &str, stored: Value) -> Value {
    change(address, stored, Value::Null)
}

#[test]
fn each_kind_of_store_is_reported() {
    let plan = include_str!("../../../../tests/fixtures/faults/check/holds_data.json");
    assert_eq!(verdicts(serde_json::from_str(plan).unwrap()), ["stateful_destroy"; 14]);
}

#[test]
fn a_kept_object_is_no_loss() {
    let plan = include_str!("../../../../tests/fixtures/faults/check/data_is_kept.json");
    assert_eq!(verdicts(serde_json::from_str(plan).unwrap()), [""; 0]);
    check(vec![deleted("github_repository.n", json!({ "archive_on_destroy": true }))], &[]);
    check(vec![deleted("google_project.n", json!({ "skip_delete": true }))], &[]);
}

#[test]
fn other_settings_keep_nothing() {
    for (address, stored) in [
        ("aws_cloudwatch_log_group.n", json!({ "skip_destroy": false })),
        ("aws_cloudwatch_log_group.n", json!({ "tags": { "skip_destroy": "true" } })),
        ("aws_s3_bucket.n", json!({ "skip_destroy": true, "deletion_policy": "ABANDON" })),
        ("google_alloydb_cluster.n", json!({ "deletion_policy": "FORCE" })),
        ("google_project.n", json!({ "deletion_policy": "PREVENT" })),
    ] {
        check(vec![deleted(address, stored)], &["stateful_destroy"]);
    }
}

#[test]
fn the_stored_setting_governs_a_replacement() {
    let replaced = |before: &str, after: &str| {
        vec![change(
            "google_sql_database.n",
            json!({ "id": "a", "name": "a", "deletion_policy": before }),
            json!({ "id": "?", "name": "b", "deletion_policy": after }),
        )]
    };
    check(replaced("DELETE", "ABANDON"), &["stateful_destroy"]);
    check(replaced("ABANDON", "DELETE"), &[]);
}

#[test]
fn kept_objects_are_no_mass_destroy() {
    let emptied = |keeps: [bool; 2]| {
        let group = |(name, keep)| {
            let address = format!("aws_cloudwatch_log_group.n[\"{name}\"]");
            deleted(&address, json!({ "name": name, "skip_destroy": keep }))
        };
        plan_of(["api", "web"].into_iter().zip(keeps).map(group).collect())
    };
    let limit = |most| Options { max_destroy: Some(most), ..Options::default() };
    assert!(judged(emptied([true, true]), &limit(0)).is_empty());
    assert_eq!(verdicts(emptied([true, false])), ["mass_destroy"]);
    assert_eq!(judged(emptied([true, false]), &limit(1)).len(), 1);
    assert_eq!(judged(emptied([false, false]), &limit(1)).len(), 2);
}

#[test]
fn a_replica_is_no_loss_until_it_is_promoted_or_protected() {
    let replica = || vec![deleted("aws_db_instance.n", json!({ "replicate_source_db": "main" }))];
    check(replica(), &[]);
    let protect = Patterns::new(&["aws_db_instance.n".into()]).unwrap();
    assert_eq!(judged(plan_of(replica()), &Options { protect, ..Options::default() }).len(), 1);
    let promoted = json!({ "master_instance_name": "main", "instance_type": "CLOUD_SQL_INSTANCE" });
    check(vec![deleted("google_sql_database_instance.n", promoted)], &["stateful_destroy"]);
}

#[test]
fn a_guard_that_survives_does_not_hide_an_emptied_state() {
    let guard = change("guard_plan.this", json!({ "mode": "warn" }), json!({ "mode": "warn" }));
    let mut plan = plan_of(vec![guard, deleted("t.a", json!({})), deleted("t.b", json!({}))]);
    plan["prior_state"] = json!({});
    assert_eq!(verdicts(plan), ["mass_destroy"]);
}

fn replaced(address: &str, before: Value, mut after: Value, cause: &str) -> Value {
    after["id"] = "?".into();
    let mut entry = change(address, before, after);
    entry["change"]["replace_paths"] = json!([[cause]]);
    entry
}

#[test]
fn the_stake_decides_what_a_destroy_is() {
    let new =
        |ty: &str, cause| replaced(&format!("{ty}.n"), json!({ "id": "i" }), json!({}), cause);
    let gone = |ty: &str| deleted(&format!("{ty}.n"), json!({ "id": "i" }));
    check(vec![new("aws_vpc", "cidr_block")], &["critical_destroy"]);
    check(vec![gone("aws_vpc")], &["critical_destroy?"]);
    check(vec![new("aws_instance", "subnet_id")], &["critical_destroy?"]);
    check(vec![new("aws_instance", "ami")], &[]);
    check(vec![gone("aws_instance")], &[]);
    check(vec![gone("awscc_rds_db_instance")], &["stateful_destroy"]);
    check(vec![gone("unheard_bucket")], &["stateful_destroy?"]);
    check(vec![gone("unheard_bucket_policy")], &[]);
    let protected = json!({ "disable_api_termination": true });
    check(vec![replaced("aws_instance.n", protected, json!({}), "ami")], &["protected_destroy"]);
    let alarm = || json!({ "alarm_name": "cpu" });
    let renamed = super::renamed(
        "aws_cloudwatch_metric_alarm.a",
        alarm(),
        "aws_cloudwatch_metric_alarm.b",
        alarm(),
    );
    check(
        renamed,
        &["unmoved_rename? aws_cloudwatch_metric_alarm.a>aws_cloudwatch_metric_alarm.b"],
    );
}

#[test]
fn a_secret_holds_no_data_if_its_value_can_be_made_again() {
    let parameter = |old: Value, new: Value| {
        vec![replaced(
            "aws_ssm_parameter.n",
            json!({ "value": old }),
            json!({ "value": new }),
            "name",
        )]
    };
    check(parameter("a".into(), "a".into()), &[]);
    check(parameter("a".into(), "b".into()), &["stateful_destroy"]);
    check(parameter(Value::Null, Value::Null), &["stateful_destroy"]);
    let secret = |value: &str| {
        let target = || json!({ "arn": "arn:target" });
        let version = json!({ "secret_id": "s", "secret_string": value });
        vec![
            change("t.target", target(), target()),
            deleted("aws_secretsmanager_secret.n", json!({ "id": "s" })),
            deleted("aws_secretsmanager_secret_version.n", version),
        ]
    };
    check(secret("arn:target"), &[]);
    check(secret("arn:another"), &["stateful_destroy"]);
}

#[test]
fn a_claim_is_worth_its_volume_and_a_group_what_it_holds() {
    let claim = |policy: &str| {
        let volume = || json!({ "metadata": [{ "name": "v" }], "spec": [{ "persistent_volume_reclaim_policy": policy }] });
        vec![
            change("kubernetes_persistent_volume.n", volume(), volume()),
            deleted(
                "kubernetes_persistent_volume_claim.n",
                json!({ "spec": [{ "volume_name": "v" }] }),
            ),
        ]
    };
    check(claim("Retain"), &[]);
    check(claim("Delete"), &["stateful_destroy"]);
    let group = |name: &str| {
        let table = || json!({ "name": "g", "resource_group_name": name });
        vec![
            deleted("azurerm_resource_group.n", json!({ "name": "g" })),
            change("azurerm_route_table.n", table(), table()),
        ]
    };
    check(group("g"), &["stateful_destroy"]);
    check(group("another"), &["stateful_destroy?"]);
}
