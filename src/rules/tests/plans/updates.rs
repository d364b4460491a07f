use serde_json::{Value, json};

use super::{change, check, judged, plan_of, verdicts};
use crate::rules::Options;

const LOSSY: &[&str] = &["lossy_update"];
const LIFECYCLE: &str = "aws_s3_bucket_lifecycle_configuration";

fn bucket() -> Value {
    json!({ "id": "files", "bucket": "files" })
}

fn expiring(rules: &[(&str, u32)]) -> Value {
    let rule = |(prefix, days): &(&str, u32)| json!({ "status": "Enabled", "filter": [{ "prefix": prefix }], "expiration": [{ "days": days }] });
    json!({ "bucket": "files", "rule": Vec::from_iter(rules.iter().map(rule)) })
}

#[test]
fn an_update_is_lossy_if_it_deletes_sooner_or_more() {
    let logs = |days: Value| json!({ "retention_in_days": days });
    let queue = |age: &str| json!({ "message_retention_duration": age });
    let topic = |age: &str| json!({ "config": { "retention.ms": age } });
    let hub = |days: u32| json!({ "message_retention": days });
    let table = |names: &[&str]| json!({ "schema": Value::from_iter(names.iter().map(|name| json!({ "name": name }))).to_string() });
    let ddl = |last: &str| json!({ "ddl": ["DROP TABLE Old", last] });
    // In each pair the step forward is lossy, and the step back is not.
    for (ty, before, after) in [
        ("aws_cloudwatch_log_group", logs(json!(0)), logs(json!(30))),
        ("aws_cloudwatch_log_group", logs(Value::Null), logs(json!(30))),
        ("aws_kinesis_stream", json!({ "retention_period": 48 }), json!({})),
        ("google_pubsub_subscription", queue("168h"), queue("86400s")),
        ("google_pubsub_subscription", queue("P7D"), queue("900.5s")),
        ("kafka_topic", topic("-1"), topic("1000")),
        ("azurerm_eventhub", hub(7), hub(1)),
        (LIFECYCLE, expiring(&[("logs/old/", 7)]), expiring(&[("logs/", 7)])),
        (LIFECYCLE, expiring(&[("logs/", 7)]), expiring(&[("", 7)])),
        (
            LIFECYCLE,
            expiring(&[("a", 7), ("ab", 90)]),
            expiring(&[("ab", 90), ("a", 7), ("c", 90)]),
        ),
        ("google_bigquery_table", table(&["a", "b"]), table(&["b"])),
        (
            "google_spanner_database",
            ddl("ALTER TABLE T DROP CONSTRAINT c"),
            ddl("alter table T drop c"),
        ),
    ] {
        let address = format!("{ty}.n");
        let verdict = |from: &Value, to: &Value| {
            verdicts(plan_of(vec![change(&address, from.clone(), to.clone())]))
        };
        assert_eq!(verdict(&before, &after), LOSSY, "{ty} {after}");
        assert_eq!(verdict(&after, &before), [""; 0], "{ty} {before}");
    }
    let traded = [[("a", 7), ("b", 90)], [("a", 90), ("b", 7)]].map(|rules| expiring(&rules));
    check(vec![change(&format!("{LIFECYCLE}.n"), traded[0].clone(), traded[1].clone())], LOSSY);
}

#[test]
fn settings_count_only_on_an_object_that_exists_and_stays() {
    let owner = |before, after| change("aws_s3_bucket.b", before, after);
    let added = || change(&format!("{LIFECYCLE}.n"), Value::Null, expiring(&[("", 7)]));
    check(vec![owner(bucket(), bucket()), added()], LOSSY);
    check(vec![owner(Value::Null, bucket()), added()], &[]);
    check(vec![change("aws_iam_role.r", Value::Null, json!({ "name": "files" })), added()], LOSSY);
    let inline = json!({ "bucket": "files", "lifecycle_rule": [{ "enabled": true, "expiration": [{ "days": 7 }] }] });
    check(vec![owner(inline.clone(), inline), added()], &[]);

    let on = json!({ "id": "files", "bucket": "files", "versioning_configuration": [{ "status": "Enabled" }] });
    let gone = || change("aws_s3_bucket_versioning.a", on.clone(), Value::Null);
    let warns = |changes| verdicts(plan_of(changes)).contains(&"safeguard_removed?".to_owned());
    assert!(warns(vec![owner(bucket(), bucket()), gone()]));
    assert!(!warns(vec![owner(bucket(), Value::Null), gone()]));
    assert!(!warns(vec![gone(), change("aws_s3_bucket_versioning.b", Value::Null, on.clone())]));
}

#[test]
fn a_message_names_drift_and_hides_a_sensitive_age() {
    let logs = |from: u32, to: u32| {
        change(
            "aws_cloudwatch_log_group.n",
            json!({ "retention_in_days": from }),
            json!({ "retention_in_days": to }),
        )
    };
    let message =
        |plan: &Value| format!("{:?}", judged(plan.clone(), &Options::default())[0].message);
    let mut plan = plan_of(vec![logs(365, 14)]);
    assert!(message(&plan).contains("events older than 14 days, kept for 365 days until now"));
    assert!(!message(&plan).contains("outside Terraform"));
    plan["resource_drift"] = json!([logs(14, 365)]);
    assert!(message(&plan).contains("outside Terraform"));
    plan["resource_changes"][0]["change"]["after_sensitive"] = json!({ "retention_in_days": true });
    assert!(!message(&plan).contains("14") && !message(&plan).contains("365"));
}
