use std::sync::Arc;

use super::{Migration, MigrationRequest, migrate};
use crate::host::disk::Disk;
use crate::lang::eval::{Inputs, with_deep_stack};
use crate::lang::load::{Configuration, Overrides};

const NAMES: &str = "variable \"names\" { default = [\"a\", \"b\"] }\n";
const USERS: &str =
    "resource \"t\" \"u\" {\n  count = length(var.names)\n  name  = var.names[count.index]\n}\n";

fn migrated_with(code: &str, request: fn() -> MigrationRequest) -> Migration {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path();
    std::fs::write(dir.join("main.tf"), code).unwrap();
    with_deep_stack(|| {
        let overrides = Overrides { dialect: None, is_root: true };
        let code = Configuration::load(Arc::new(Disk::around(dir)), dir, overrides).unwrap();
        migrate(&code, &Inputs::default(), &request()).unwrap()
    })
}

fn migrated(code: &str) -> Migration {
    migrated_with(code, MigrationRequest::default)
}

fn moves(migration: &Migration) -> Vec<String> {
    migration.moves.iter().map(|step| format!("{} {}", step.from, step.to)).collect()
}

#[track_caller]
fn assert_declined(migration: &Migration, reason: &str) {
    assert!(migration.files.is_empty() && migration.moves.is_empty());
    assert!(migration.declined[0].reason.contains(reason), "{}", migration.declined[0].reason);
}

#[test]
fn each_index_moves_to_its_name_and_a_second_run_does_nothing() {
    let migration = migrated(&format!("{NAMES}{USERS}"));
    assert_eq!(moves(&migration), [r#"t.u[0] t.u["a"]"#, r#"t.u[1] t.u["b"]"#]);
    let new = &migration.files[0].new;
    assert!(new.starts_with(NAMES) && new.contains("for_each") && !new.contains("count"), "{new}");
    let again = migrated(new);
    assert!(again.files.is_empty() && again.declined.is_empty());
}

#[test]
fn a_block_that_follows_by_position_takes_the_same_keys() {
    let follower =
        "resource \"t\" \"v\" {\n  count = length(var.names)\n  user  = t.u[count.index].id\n}\n";
    let migration = migrated(&format!("{NAMES}{USERS}{follower}"));
    assert_eq!(moves(&migration)[2..], [r#"t.v[0] t.v["a"]"#, r#"t.v[1] t.v["b"]"#]);
    assert!(migration.files[0].new.contains("t.u[each.key].id"), "{}", migration.files[0].new);
}

#[test]
fn a_given_key_is_used() {
    let request = || MigrationRequest {
        key: Some("upper(var.names[count.index])".into()),
        ..Default::default()
    };
    let migration = migrated_with(&format!("{NAMES}{USERS}"), request);
    assert_eq!(moves(&migration), [r#"t.u[0] t.u["A"]"#, r#"t.u[1] t.u["B"]"#]);
}

#[test]
fn comments_and_line_ends_stay() {
    let code = format!("{NAMES}# Who may log in.\n{USERS}").replace('\n', "\r\n");
    let new = &migrated(&code).files[0].new;
    assert!(new.contains("# Who may log in.\r\nresource"), "{new}");
    assert_eq!(new.matches('\n').count(), new.matches("\r\n").count());
}

#[test]
fn a_name_that_comes_twice_is_no_key() {
    assert_declined(&migrated(&format!("{}{USERS}", NAMES.replace("\"b\"", "\"a\""))), "--key");
}

#[test]
fn values_are_needed_only_for_moves() {
    let code = format!("variable \"names\" {{ type = list(string) }}\n{USERS}");
    assert_declined(&migrated(&code), "--var-file");
    let request = || MigrationRequest { omits_moves: true, ..Default::default() };
    let migration = migrated_with(&code, request);
    assert_eq!((migration.files.len(), migration.moves.len()), (1, 0));
}

#[test]
fn a_file_that_must_not_be_edited_is_left() {
    let request = || MigrationRequest {
        edit_refusal: Some(Box::new(|_| Some("it is shared".into()))),
        ..Default::default()
    };
    assert_declined(&migrated_with(&format!("{NAMES}{USERS}"), request), "it is shared");
}
