use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::*;
use crate::host::disk::Disk;
use crate::host::revision::Revision;

fn parsed(files: &[(&str, &str)], dialect: Dialect) -> Module {
    let files = files.iter().map(|(name, text)| SourceFile::new((*name).into(), (*text).into()));
    let (module, failures) = Module::parse(".".into(), files.collect(), dialect);
    assert_eq!(failures, []);
    module
}

fn write(folder: &Path, file: &str, text: &str) {
    fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
    fs::write(folder.join(file), text).unwrap();
}

fn tree(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(file, text)| write(folder.path(), file, text));
    folder
}

fn git(folder: &Path, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(folder);
    git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]).args(arguments);
    let output = git.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn commit(folder: &Path) {
    for arguments in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "test"]] {
        git(folder, arguments);
    }
}

fn load(files: impl Files + 'static, folder: &Path) -> Configuration {
    Configuration::load(Arc::new(files), folder, Overrides::default()).unwrap()
}

fn callee<'a>(node: &'a Node, name: &str) -> Result<&'a Arc<Node>, &'a str> {
    match &node.calls[name] {
        Callee::Loaded(node) => Ok(node),
        Callee::Opaque(reason) => Err(reason),
    }
}

fn referred_to(definition: &Definition) -> Vec<String> {
    references(&definition.body).into_iter().map(|reference| reference.address).collect()
}

#[test]
fn references_leave_out_what_is_bound_or_only_named() {
    let code = r#"resource "t" "n" {
      provider   = aws.west
      depends_on = [module.m, "t.quoted"]
      a = [for user in user.all : "${user.name}%{for x in var.xs}${x.y}%{endfor}" if local.on]
      b = data.t.d[count.index].id
      dynamic "rule" {
        for_each = rule.outer
        content { c = [rule.value, resource.t.r.id] }
      }
      lifecycle { ignore_changes = [tags.Name] }
    }"#;
    let module = parsed(&[("a.tf", code)], Dialect::Terraform);
    let expected = "module.m t.quoted user.all var.xs local.on data.t.d count.index rule.outer t.r";
    assert_eq!(referred_to(&module.definitions[0]).join(" "), expected);
    let data = &references(&module.definitions[0].body)[5];
    assert_eq!((&code[data.span.range()], data.rest.len()), ("data.t.d", 2));
}

#[test]
fn an_override_replaces_nested_blocks_but_merges_lifecycle() {
    let base = r#"resource "t" "n" {
      kept = var.kept
      rule { a = var.static }
      dynamic "rule" { for_each = var.dynamic }
      lifecycle { replace_triggered_by = [t.trigger] }
    }
    check "c" {
      data "t" "scoped" {}
    }"#;
    let overrides = r#"resource "t" "n" {
      rule { a = var.new }
      lifecycle { prevent_destroy = true }
    }"#;
    let module = parsed(&[("a_override.tf", overrides), ("b.tf", base)], Dialect::Terraform);
    let resource = module.definition("t.n").unwrap();
    assert_eq!(referred_to(resource), ["var.kept", "t.trigger", "var.new"]);
    let lifecycle = resource.body.blocks_named("lifecycle").next().unwrap();
    assert!(resource.is_overridden && lifecycle.body.get("prevent_destroy").is_some());
    assert_eq!(module.definition("data.t.scoped").unwrap().kind, Kind::Data);
}

#[test]
fn moved_and_removed_blocks_are_read_in_every_spelling() {
    let native = r#"
    moved {
      from = "module.m[0].t.a"
      to   = module.m["k"].t.b
    }
    removed { from = t.gone }"#;
    let json = r#"{"moved": [{"from": "module.m[0].t.a", "to": "module.m[\"k\"].t.b"}],
        "removed": {"from": "t.kept", "lifecycle": {"destroy": false}}}"#;
    for dialect in [Dialect::Terraform, Dialect::OpenTofu] {
        let module = parsed(&[("a.tf", native), ("b.tf.json", json)], dialect);
        assert_eq!(module.moved[0].addresses, module.moved[1].addresses);
        assert_eq!(module.moved[0].addresses.to.to_string(), r#"module.m["k"].t.b"#);
        let destroys: Vec<bool> = module.removed.iter().map(|removed| removed.destroys).collect();
        assert_eq!(destroys, [dialect == Dialect::Terraform, false]);
    }
}

#[test]
fn a_root_shows_one_of_its_signs() {
    for (file, text, is_root) in [
        ("a.tf", "terraform {\n cloud {}\n}", true),
        ("a.tf.json", r#"{"terraform": {"backend": {"s3": {}}}}"#, true),
        ("a.tf", r#"provider "aws" {}"#, true),
        (".terraform.lock.hcl", "", true),
        ("terraform.tfstate", "", true),
        ("a.tf", "terraform {\n required_providers {}\n}", false),
    ] {
        let folder = tree(&[("main.tf", ""), (file, text)]);
        assert_eq!(load(Disk::around(folder.path()), folder.path()).is_root, is_root, "{text}");
    }
}

#[test]
fn a_diamond_of_calls_loads_each_module_once() {
    let folder = tree(&[("40/main.tf", "")]);
    for level in 0..40 {
        let call = |name| format!("module \"{name}\" {{ source = \"../{}\" }}\n", level + 1);
        write(folder.path(), &format!("{level}/main.tf"), &(call("a") + &call("b")));
    }
    let top = folder.path().join("0");
    let root = load(Disk::around(&top), &top).root;
    assert!(Arc::ptr_eq(callee(&root, "a").unwrap(), callee(&root, "b").unwrap()));
}

#[cfg(unix)]
#[test]
fn a_revision_reads_as_its_checkout_did() {
    let main = r#"module "linked" { source = "./linked" }"#;
    let inner = r#"module "sibling" { source = "../b" }"#;
    let files = [("root/main.tf", main), ("all/a/main.tf", inner), ("all/b/main.tf", "# b")];
    let repository = tree(&files);
    let root = repository.path().join("root");
    for (link, target) in
        [("linked", "../all/a"), ("b.tf", "../all/b/main.tf"), ("loop", "loop"), ("out", "../..")]
    {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    commit(repository.path());
    let view = |files: &dyn Files| {
        let entries =
            files.list(&root).unwrap().into_iter().filter(|entry| !entry.path.ends_with("out"));
        let read = |entry: Entry| (files.read(&entry.path).ok(), entry.path, entry.is_folder);
        assert_eq!(
            files.read(&root.join("out/x")).unwrap_err().kind(),
            ErrorKind::PermissionDenied
        );
        entries.map(read).collect::<Vec<_>>()
    };
    let innermost = |root: &Node| {
        callee(callee(root, "linked").unwrap(), "sibling").unwrap().module.folder.clone()
    };
    let checkout = (view(&Disk::around(&root)), innermost(&load(Disk::around(&root), &root).root));
    fs::remove_dir_all(repository.path().join("all")).unwrap();
    fs::remove_dir_all(&root).unwrap();
    let revision = Revision::open(&root, "HEAD").unwrap();
    assert_eq!((view(&revision), innermost(&load(revision, &root).root)), checkout);
}

#[test]
fn a_revision_takes_from_the_disk_only_what_git_cannot_hold() {
    let main = "module \"same\" { source = \"github.com/acme/a?ref=v1\" }
        module \"bumped\" { source = \"github.com/acme/b?ref=v1\" }";
    let manifest = r#"{"Modules": [
        {"Key": "same", "Source": "git::https://github.com/acme/a.git?ref=v1", "Dir": ".terraform/modules/a"},
        {"Key": "bumped", "Source": "git::https://github.com/acme/b.git?ref=v2", "Dir": ".terraform/modules/a"}]}"#;
    let repository = tree(&[
        ("main.tf", main),
        (".gitignore", ".terraform\nterraform.tf*"),
        ("terraform.tfstate", ""),
        ("terraform.tfvars", "a = 1"),
        (".terraform/modules/modules.json", manifest),
        (".terraform/modules/a/main.tf", ""),
    ]);
    let folder = repository.path();
    commit(folder);
    write(folder, "new.auto.tfvars", "a = 2");
    write(folder, "new/main.tf", "");

    let old = load(Revision::open(folder, "HEAD").unwrap(), folder);
    assert!(callee(&old.root, "same").unwrap().is_downloaded);
    assert!(callee(&old.root, "bumped").is_err_and(|reason| reason.contains("another source")));
    let listed = old.files.list(folder).unwrap().into_iter().map(|entry| entry.path);
    let names = [".gitignore", ".terraform", "main.tf", "terraform.tfstate", "terraform.tfvars"];
    assert!(listed.eq(names.map(|name| folder.join(name))) && old.is_root);
    assert_eq!(old.files.read(&folder.join("terraform.tfvars")).unwrap(), b"a = 1");
    assert!(holds_module(&*old.files, folder) && !holds_module(&*old.files, &folder.join("new")));
}

#[test]
fn a_revision_that_cannot_be_opened_says_what_to_do() {
    let cause = |folder: &Path, revision| Revision::open(folder, revision).err().unwrap().cause;
    let (origin, clone) = (tree(&[("main.tf", "")]), tree(&[]));
    assert!(cause(origin.path(), "HEAD").contains("not in a git repository"));
    commit(origin.path());
    for revision in ["v9", "--help", "", "HEAD\nHEAD", "a b"] {
        assert!(cause(origin.path(), revision).contains("knows no revision"), "{revision}");
    }
    write(origin.path(), "more.tf", "");
    commit(origin.path());
    let address = format!("file://{}", origin.path().display());
    git(clone.path(), &["clone", "--depth=1", &address, "."]);
    assert!(cause(clone.path(), "HEAD~1").contains("--unshallow"));
}

#[test]
fn a_revision_has_the_line_ends_of_a_checkout() {
    let attributes =
        "exempt.txt eol=lf\nforced.txt eol=crlf\n*.auto text=auto\nraw.txt -text eol=crlf";
    let files = [
        (".gitattributes", attributes),
        ("keys.txt", "a\nb\n"),
        ("exempt.txt", "a\nb\n"),
        ("forced.txt", "a\nb\n"),
        ("keys.auto", "a\nb\n"),
        ("raw.txt", "a\nb\n"),
        ("mixed.txt", "a\r\nb\n"),
        ("binary", "\0\n"),
    ];
    let settings =
        [("true", "lf"), ("input", "crlf"), ("false", "native"), ("false", "crlf"), ("on", "lf")];
    for setting @ (autocrlf, eol) in settings {
        let repository = tree(&files);
        let folder = repository.path();
        commit(folder);
        git(folder, &["config", "core.autocrlf", autocrlf]);
        git(folder, &["config", "core.eol", eol]);
        let remove = || files[1..].iter().try_for_each(|file| fs::remove_file(folder.join(file.0)));
        remove().unwrap();
        git(folder, &["checkout", "--", "."]);
        let paths = files.map(|(name, _)| folder.join(name));
        let checked_out = paths.each_ref().map(|file| fs::read(file).unwrap());
        let revision = Revision::open(folder, "HEAD").unwrap();
        let stored = || paths.each_ref().map(|file| revision.read(file).unwrap());
        assert_eq!(stored()[1..], checked_out[1..], "{setting:?}");
        // A file that has been renamed since has no working copy to go by.
        remove().unwrap();
        assert_eq!(stored()[1..], checked_out[1..], "{setting:?}");
    }
}

#[test]
fn line_ends_that_git_would_store_are_a_change() {
    let repository = tree(&[("keys.txt", "a\nb\n")]);
    let folder = repository.path();
    commit(folder);
    git(folder, &["config", "core.autocrlf", "false"]);
    write(folder, "keys.txt", "a\r\nb\r\n");
    let revision = Revision::open(folder, "HEAD").unwrap();
    assert_eq!(revision.read(&folder.join("keys.txt")).unwrap(), b"a\nb\n");
}
