//! Two revisions of one file, each with its verdict.

use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::analysis::revisions::{Edition, Prediction};
use crate::lang::eval::{Inputs, with_deep_stack};
use crate::lang::load::{Configuration, Entry, Files, Overrides};
use crate::policy::Policy;

struct OneFile(String);

impl Files for OneFile {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        Ok(vec![Entry { path: folder.join("main.tf"), is_folder: false }])
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let text = file.ends_with("main.tf").then(|| self.0.replace("; ", "\n").into_bytes());
        text.ok_or(io::ErrorKind::NotFound.into())
    }
}

pub fn predicted(old: &str, new: &str, is_root: bool) -> Prediction {
    with_deep_stack(|| {
        let [old, new] = [old, new].map(|code| {
            let overrides = Overrides { dialect: None, is_root };
            Configuration::load(Arc::new(OneFile(code.into())), Path::new("."), overrides).unwrap()
        });
        Prediction::of([&old, &new].map(|code| Edition::new(code, Inputs::default()).unwrap()))
            .unwrap()
    })
}

/// Such as `index_shift t.u`.
fn verdicts(old: &str, new: &str, is_root: bool) -> Vec<String> {
    let findings = super::decided(Policy::default(), |unit| {
        unit.judge_revisions(&predicted(old, new, is_root))
    });
    findings.iter().map(|finding| format!("{} {}", finding.rule.name, finding.subject)).collect()
}

fn counted(names: &str) -> String {
    format!(
        "locals {{ names = {names} }}; resource \"t\" \"u\" {{; count = length(local.names); name = local.names[count.index]; }}; "
    )
}

#[test]
fn a_list_may_grow_at_its_end_but_not_at_its_start() {
    let old = counted(r#"["ann", "bob"]"#);
    assert_eq!(verdicts(&old, &counted(r#"["ann", "bob", "cy"]"#), true), [""; 0]);
    assert_eq!(verdicts(&old, &counted(r#"["cy", "ann", "bob"]"#), true), ["index_shift t.u"]);
}

#[test]
fn a_rename_needs_its_moved_block() {
    let old = counted(r#"["ann", "bob"]"#);
    let new = old.replace("\"u\"", "\"v\"");
    assert_eq!(verdicts(&old, &new, true), ["unmoved_rename t.u"]);
    assert_eq!(verdicts(&old, &(new + "moved {; from = t.u; to = t.v; }; "), true), [""; 0]);
}

#[test]
fn a_block_that_holds_data_may_not_just_go() {
    let bucket = "resource \"aws_s3_bucket\" \"b\" { bucket = \"logs\" }; ";
    assert_eq!(verdicts(bucket, "", true), ["stateful_destroy aws_s3_bucket.b"]);
}

#[test]
fn new_keys_are_found_for_callers_although_the_default_is_empty() {
    let module = |repetition: &str| {
        format!(
            "variable \"names\" {{; type = list(string); default = []; }}; resource \"t\" \"u\" {{; {repetition}; }}; "
        )
    };
    let old = module("count = length(var.names); name = var.names[count.index]");
    let new = module("for_each = toset(var.names); name = each.key");
    assert_eq!(verdicts(&old, &new, false), ["changed_keys t.u"]);
    assert_eq!(verdicts(&new, &new, false), [""; 0]);
}

#[test]
fn an_edit_that_the_code_cannot_judge_is_said_once_if_something_is_at_stake() {
    let providers = r#"variable "v" {}; provider "aws" {; region = "R1"; max_retries = 7; }; provider "aws" {; alias = "us"; region = "R2"; }; provider "aws" {; alias = "twin"; region = "R1"; max_retries = 7; }; "#;
    let queue = r#"resource "aws_sqs_queue" "x" {; name = "q"; provider = aws; }; "#;
    let role = r#"resource "aws_iam_role" "x" { name = "q" }; "#;
    let database =
        r#"resource "mysql_database" "x" {; name = "n"; charset = "c1"; comment = "t1"; }; "#;
    let call = r#"module "m" {; source = "a/vpc/aws"; version = "1.0"; cidr = "c1"; vpc_tags = { a = "t1" }; providers = { aws = aws }; }; "#;
    let two = format!("{queue}{}", queue.replace("\"x\"", "\"y\"").replace("\"q\"", "\"r\""));
    for (code, from, to, expected) in [
        (queue, "\"q\"", "var.v", "aws_sqs_queue.x"),
        (role, "\"q\"", "var.v", ""),
        (queue, "= aws;", "= aws.us;", "aws_sqs_queue.x"),
        (queue, "= aws;", "= aws.twin;", ""),
        (&two, "R1", "R3", "aws_sqs_queue.x"),
        (queue, "= 7", "= 8", ""),
        (database, "c1", "c2", "mysql_database.x"),
        (database, "t1", "t2", ""),
        (call, "c1", "c2", "module.m"),
        (call, "t1", "t2", ""),
        (call, "= aws }", "= aws.us }", "module.m"),
        (call, "1.0\"; cidr = \"c1", "2.0\"; cidr = \"c2", "module.m"),
    ] {
        let old = format!("{providers}{code}");
        let expected =
            Vec::from_iter((!expected.is_empty()).then(|| format!("unverifiable {expected}")));
        assert_eq!(verdicts(&old, &old.replace(from, to), true), expected, "{code}: {to}");
    }
}

#[test]
fn a_module_that_is_not_on_disk_is_judged_by_its_source() {
    let call = |name| format!("module \"m\" {{ source = \"acme/{name}/aws\" }}; ");
    assert_eq!(verdicts(&call("rds"), "", true), ["stateful_destroy module.m"]);
    assert_eq!(verdicts(&call("vpc"), "", true), ["removed_block module.m"]);
}

#[test]
fn a_private_object_is_not_its_public_namesake() {
    let old = r#"resource "azurerm_private_dns_a_record" "a" {; name = "a"; zone_name = "example.test"; records = ["10.0.0.4"]; }; "#;
    let found = verdicts(old, &old.replace("private_", ""), true);
    assert_eq!(found, ["removed_block azurerm_private_dns_a_record.a"]);
}

#[test]
fn the_code_shows_a_copied_secret_unless_it_ignores_the_value() {
    let gone = |value: &str, more: &str| {
        let rest =
            "variable \"v\" {}; resource \"t\" \"u\" {}; module \"m\" { source = \"a/b/c\" }; ";
        let old = format!(
            "{rest}resource \"aws_ssm_parameter\" \"p\" {{; value = \"{value}\"; {more}; }}; "
        );
        verdicts(&old, rest, true).concat()
    };
    assert_eq!(gone("${t.u.arn}", ""), "removed_block aws_ssm_parameter.p");
    assert_eq!(gone("https://${module.m.host}", ""), "removed_block aws_ssm_parameter.p");
    for lost in [
        gone("${t.u.arn}", "lifecycle { ignore_changes = [value] }"),
        gone("${var.v}@${t.u.arn}", ""),
    ] {
        assert_eq!(lost, "stateful_destroy aws_ssm_parameter.p");
    }
}

/// Everything that the findings about a module's release say.
fn release(old: &str, new: &str) -> String {
    let judge = |unit: &mut crate::policy::Unit| unit.judge_revisions(&predicted(old, new, false));
    let told = super::decided(Policy::default(), judge).into_iter().map(|finding| {
        format!("{} {} {:?}\n", finding.severity.name(), finding.rule.name, finding.message)
    });
    told.collect()
}

const BUCKETS: &str = r#"variable "teams" {; type = list(string); default = []; }; resource "aws_s3_bucket" "b" {; for_each = toset(var.teams); bucket = each.key; }; output "ids" { value = [for team in var.teams : aws_s3_bucket.b[team].id] }; "#;
const GUARD: &str = r#"resource "guard_instances" "g" { address = "aws_s3_bucket.b" }; "#;

#[test]
fn a_release_is_judged_for_callers_whom_the_defaults_hide() {
    let guarded = format!("{BUCKETS}{GUARD}");
    let renamed = |code: &str| code.replace("each.key", "\"${each.key}-logs\"");
    let sorted = BUCKETS.replace("in var.teams", "in sort(var.teams)");
    let other_guard = guarded.replace("\"g\"", "\"h\"");
    let keyed = r#"variable "d" { type = list(object({ name = string, id = string })) }; resource "aws_s3_bucket" "b" {; for_each = provider::guard::key_by(var.d, "name"); bucket = each.value.name; }; "#;
    for (old, new, start, part) in [
        (BUCKETS, renamed(BUCKETS), "error stateful_destroy", r#"teams = [\"xb\",\"xa\"]"#),
        (BUCKETS, renamed(&guarded), "error stateful_destroy", "protects nobody"),
        (BUCKETS, sorted, "warning reordered_output", "output.ids"),
        (&guarded, BUCKETS.to_owned(), "error guard_removed", "destroy = false"),
        (&guarded, other_guard.clone(), "error guard_removed", "AddMoves"),
        (keyed, keyed.replace("\"name\"", "\"id\""), "error changed_keys", "xb-id"),
    ] {
        let told = release(old, &new);
        assert!(
            told.starts_with(start) && told.contains(part) && told.lines().count() == 1,
            "{told}"
        );
    }
    let moved = "moved {; from = guard_instances.g; to = guard_instances.h; }; ";
    assert_eq!(release(&guarded, &(other_guard + moved)), "");
}

#[test]
fn a_made_up_caller_passes_the_validations() {
    let check = r#"validation { condition = alltrue([for team in var.teams : contains(["ann", "bob"], team)]) }"#;
    let old = BUCKETS.replace("default = []", check);
    let harmless = release(&old, &old.replace("each.key", "replace(each.key, \"x\", \"y\")"));
    assert!(!harmless.contains("stateful_destroy"), "{harmless}");
    assert!(release(&old, &old.replace("each.key", "upper(each.key)")).contains("bob"));
}

#[test]
fn a_move_that_suits_only_some_callers_is_not_offered() {
    let block = |name: &str, count: &str| {
        format!(
            "resource \"aws_s3_bucket\" \"{name}\" {{; count = {count}; bucket = \"logs\"; }}; "
        )
    };
    for default in ["true", "false"] {
        let switch = format!("variable \"on\" {{ default = {default} }}; ");
        let new = block("a", "var.on ? 0 : 1") + &block("b", "var.on ? 1 : 0") + &switch;
        let told = release(&(block("a", "1") + &switch), &new);
        assert!(told.starts_with("error") && !told.contains("AddMoves"), "{told}");
    }
}
