use std::sync::Arc;

use super::inventory::{Inventory, Side};
use super::outline::Outline;
use super::predict;
use crate::host::disk::Disk;
use crate::lang::eval::Inputs;
use crate::lang::load::Configuration;

/// The last object's fate, when `OLD|NEW` in angle brackets goes from the one to the other.
fn fate(code: &str) -> String {
    let [old, new] = [0, 1].map(|side| {
        let pieces = code.split(['«', '»']).enumerate();
        let text: String = pieces
            .map(
                |(at, piece)| if at % 2 == 0 { piece } else { piece.split('|').nth(side).unwrap() },
            )
            .collect();
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("main.tf"), text.replace(';', "\n")).unwrap();
        let code = Configuration::load(
            Arc::new(Disk::around(folder.path())),
            folder.path(),
            Default::default(),
        )
        .unwrap();
        let outline = Outline::of(&code).unwrap();
        (Inventory::evaluate(&code, &outline, &Inputs::default()).unwrap(), outline)
    });
    let [old, new] = [&old, &new].map(|(inventory, outline)| Side { outline, inventory });
    let plan = predict::plan(old, new);
    let forced = plan
        .changes
        .iter()
        .find(|change| change.address.last_block().ends_with(".x"))
        .unwrap()
        .forced
        .as_ref();
    forced
        .map(|forced| {
            format!("{}{}", if forced.is_certain { "" } else { "maybe " }, forced.reasons[0])
        })
        .unwrap_or_default()
}

fn of(ty: &str, body: &str) -> String {
    fate(&format!("variable \"v\" {{}};variable \"w\" {{}};resource \"{ty}\" \"x\" {{;{body};}}"))
}

#[test]
fn an_edit_is_judged_as_the_provider_compares_it() {
    for (ty, body, expected) in [
        ("aws_s3_bucket", r#"bucket = "«a|b»""#, r#"bucket changes from "a" to "b""#),
        (
            "aws_s3_bucket",
            r#"bucket = "${var.v}-«a|b»""#,
            r#"bucket changes from "${var.v}-a" to "${var.v}-b""#,
        ),
        ("aws_s3_bucket", r#"bucket = «var.v|var.w»"#, ""),
        (
            "aws_s3_bucket",
            r#"bucket = "logs«|-${var.v}»""#,
            r#"bucket changes from "logs" to "logs-${var.v}""#,
        ),
        ("aws_s3_bucket", r#"bucket = "logs-«a|${var.v}»""#, ""),
        (
            "aws_s3_bucket",
            r#"bucket = "«a-${var.v}|b-${var.w}»""#,
            r#"bucket changes from "a-${var.v}" to "b-${var.w}""#,
        ),
        (
            "aws_s3_bucket",
            r#"bucket = "«a|b»-${var.no}""#,
            r#"bucket changes from "a-${var.no}" to "b-${var.no}""#,
        ),
        (
            "aws_s3_bucket",
            r#"bucket = assumenotnull("«a|b»")"#,
            r#"bucket changes from "a" to "b""#,
        ),
        (
            "aws_opensearch_domain",
            r#"engine_version = "«a|b»""#,
            r#"maybe engine_version changes from "a" to "b""#,
        ),
        (
            "azurerm_storage_share",
            r#"storage_account_id = "«a|b»""#,
            r#"storage_account_id changes from "a" to "b""#,
        ),
        ("terraform_data", "store {;input = «1|2»;replace = true;}", "store.input changes"),
        ("terraform_data", "store {;input = «1|2»;version = 1;replace = true;}", ""),
        ("terraform_data", "store {;input = «1|2»;}", ""),
        ("aws_s3_bucket", r#"bucket = «"a"|var.w»"#, ""),
        ("aws_s3_bucket", r#"bucket = sensitive("«a|b»")"#, "bucket changes"),
        ("aws_s3_bucket", r#"bucket = "«a|b»";lifecycle { ignore_changes = [bucket] }"#, ""),
        ("aws_s3_bucket", r#"«bucket = "a"|»"#, ""),
        ("aws_s3_bucket", r#"«|bucket = "a"»"#, r#"maybe bucket changes from unset to "a""#),
        ("aws_kms_key", r#"«|key_usage = "ENCRYPT_DECRYPT"»"#, ""),
        (
            "aws_kms_key",
            r#"«key_usage = "SIGN_VERIFY"|»"#,
            r#"key_usage changes from "SIGN_VERIFY" to "ENCRYPT_DECRYPT""#,
        ),
        (
            "aws_cognito_user_pool",
            r#"username_attributes = [«"email", "phone_number"|"phone_number", "email"»]"#,
            "",
        ),
        ("azurerm_key_vault", r#"location = "«westeurope|West Europe»""#, ""),
        ("google_compute_disk", "size = «10|20»", ""),
        ("google_compute_disk", "size = «20|9»", "size changes from 20 to 9"),
        (
            "google_bigquery_table",
            r#"dynamic "time_partitioning" {;for_each = ["«a|b»"];content { field = time_partitioning.value };}"#,
            r#"time_partitioning.field changes from "a" to "b""#,
        ),
    ] {
        assert_eq!(of(ty, body), expected, "{body}");
    }
}

#[test]
fn a_replacement_follows_the_computed_attributes_of_other_objects() {
    let bucket = |name: &str| {
        fate(&format!(
            r#"variable "v" {{}};resource "random_id" "a" {{;byte_length = «4|8»;prefix = "p";}};resource "random_id" "b" {{ byte_length = 4 }}
               resource "aws_s3_bucket" "x" {{ bucket = {name} }}"#
        ))
    };
    let follows = "bucket comes from random_id.a, which is replaced";
    assert_eq!(bucket(r#""${var.v}-${lower(random_id.a.hex)}""#), follows);
    assert_eq!(bucket("var.v ? random_id.a.hex : null"), format!("maybe {follows}"));
    let by_workspace = r#"terraform.workspace == "x" ? random_id.a.hex : "b""#;
    assert_eq!(bucket(by_workspace), format!("maybe {follows}"));
    assert_eq!(bucket("random_id.a.prefix"), "");
    assert_eq!(bucket("random_id.b.hex"), "");

    let keys = r#"resource "aws_kms_key" "«a|c»" {};resource "aws_kms_key" "b" {};«|moved {;from = aws_kms_key.a;to = aws_kms_key.c;}»;"#;
    let vault = |key: &str| {
        fate(&format!(
            r#"{keys}resource "aws_backup_vault" "x" {{ kms_key_arn = aws_kms_key.{key}.arn }}"#
        ))
    };
    assert_eq!(vault("«a|c»"), "");
    assert!(vault("«a|b»").starts_with("kms_key_arn changes"));
}

#[test]
fn a_trigger_fires_on_what_it_names() {
    let triggered = |trigger: &str| {
        fate(&format!(
            r#"resource "aws_kms_key" "k" {{;count = 2;description = count.index == 1 ? "«a|b»" : "a";}}
               resource "t" "x" {{;lifecycle {{ replace_triggered_by = [aws_kms_key.k{trigger}] }};}}"#
        ))
    };
    let fired = ["", "[1]", "[1].description", "[0]", "[1].arn"]
        .map(|trigger| !triggered(trigger).is_empty());
    assert_eq!(fired, [true, true, true, false, false]);
}
