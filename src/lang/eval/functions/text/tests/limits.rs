//! What Terraform cannot be asked about: symbols, limits, confinement and OpenTofu's functions.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::host::disk::Disk;
use crate::lang::eval::functions::{Host, call};
use crate::lang::eval::{Error, Fields, Number, Origin, Symbol, Type, Value};
use crate::lang::load::Files;

struct SmallHost {
    disk: Disk,
    folder: PathBuf,
    budget: usize,
}

impl Host for SmallHost {
    fn spend(&mut self, size: usize) -> Result<(), Error> {
        self.budget = self.budget.checked_sub(size).ok_or(Error::Limit("spent".into()))?;
        Ok(())
    }

    fn files(&self) -> &dyn Files {
        &self.disk
    }

    fn root_folder(&self) -> &Path {
        &self.folder
    }

    /// Every template renders itself again.
    fn render(&mut self, template: &str, _: &Fields) -> Result<Value, Error> {
        call("templatestring", &[text(template), Value::object([])], self)
    }
}

fn text(text: &str) -> Value {
    Value::string(text)
}

fn run_in(folder: &Path, name: &str, arguments: &[Value]) -> Result<Value, Error> {
    let mut host = SmallHost { disk: Disk::around(folder), folder: folder.into(), budget: 100_000 };
    call(name, arguments, &mut host)
}

fn run(name: &str, arguments: &[Value]) -> Result<Value, Error> {
    run_in(Path::new("."), name, arguments)
}

#[test]
fn a_symbol_is_the_same_however_the_text_is_put_together() {
    let name = Value::from(Symbol::new("var.name", Origin::Workspace).with_type(Type::String));
    let template = Symbol::template(&[name.clone(), text("-x")]);
    let (layout, list) = (text("%s-%s"), Value::tuple([name.clone(), text("x")]));
    assert_eq!(run("format", &[layout.clone(), name.clone(), text("x")]).unwrap(), template);
    assert_eq!(run("join", &[text("-"), list]).unwrap(), template);
    let list = run("formatlist", &[layout, name.clone(), Value::tuple([text("x")])]).unwrap();
    assert_eq!(list.elements().unwrap(), [template]);

    let nested = Symbol::template(&[
        text("a"),
        text("}"),
        Symbol::template(&[name.clone(), text("-x")]),
        text("y"),
    ]);
    let (prefix, unknown, suffix) = nested.as_symbol().unwrap().term.affixes();
    assert_eq!((prefix, unknown, suffix), ("a}", &[(&name).into()][..], "-xy"));

    let secret = Symbol::template(&[name.clone(), text("-"), text("hunter2").marked(true)]);
    let longer = Symbol::template(&[secret.unmarked(), text("-z")]);
    assert_eq!(longer.as_symbol().unwrap().term.label(), "${var.name}-(sensitive)-z");

    let identity = |value: Result<Value, _>| value.unwrap().as_symbol().unwrap().term.shape();
    assert_eq!(identity(run("join", &[text("-"), Value::tuple([name.clone()])])), "var.name");
    assert_ne!(identity(run("format", &[text("%5s"), name.clone()])), "var.name");
    assert!(run("upper", &[name.marked(true)]).unwrap().sensitive);
}

#[test]
fn what_would_be_huge_or_endless_reaches_a_limit() {
    let doubling = (1..60).map(|level| format!("- &a{level} [*a{0}, *a{0}]\n", level - 1));
    let deepening = (1..300).map(|level| format!("- &a{level} [*a{}]\n", level - 1));
    let long = text(&"a".repeat(10_000));
    for (name, arguments) in [
        ("format", vec![text("%99999999999999999999s"), text("a")]),
        ("indent", vec![Number::from(i64::MAX).into(), text("a")]),
        ("replace", vec![long.clone(), text(""), long.clone()]),
        ("replace", vec![long.clone(), text("/a+/"), text(&"$0".repeat(1000))]),
        ("join", vec![long, Value::tuple(vec![text("a"); 1000])]),
        ("jsondecode", vec![text(&("[".repeat(5000) + &"]".repeat(5000)))]),
        ("yamldecode", vec![text(&"- ".repeat(5000))]),
        ("yamldecode", vec![text(&format!("- &a0 x\n{}", doubling.collect::<String>()))]),
        ("yamldecode", vec![text(&format!("- &a0 x\n{}", deepening.collect::<String>()))]),
        ("templatestring", vec![text("a"), Value::object([])]),
    ] {
        assert!(matches!(run(name, &arguments), Err(Error::Limit(_))), "{name}");
    }
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let around = tempfile::tempdir().unwrap();
    let (folder, private) = (around.path().join("module"), around.path().join("private"));
    fs::create_dir(&folder).unwrap();
    fs::write(&private, "hidden").unwrap();
    fs::write(folder.join("public"), "shown").unwrap();
    symlink(&private, folder.join("link")).unwrap();
    symlink(around.path(), folder.join("up")).unwrap();
    assert_eq!(run_in(&folder, "file", &[text("../module/public")]), Ok(text("shown")));

    let assert_refused = |name: &str, arguments: &[Value]| {
        let result = run_in(&folder, name, arguments).unwrap();
        let origins = &result.as_symbol().unwrap_or_else(|| panic!("{arguments:?}")).origins;
        assert!(matches!(origins.first(), Some(Origin::File(_))), "{name} {arguments:?}");
    };
    for path in ["../private", "../none", private.to_str().unwrap(), "~/none", "link", "up/private"]
    {
        for name in ["file", "fileexists", "filebase64", "filemd5", "filebase64sha256"] {
            assert_refused(name, &[text(path)]);
        }
        assert_refused("templatefile", &[text(path), Value::object([])]);
    }
    for (path, pattern) in [("..", "*"), (".", "../*"), ("up", "*"), (".", "**")] {
        assert_refused("fileset", &[text(path), text(pattern)]);
    }
}

#[test]
fn functions_that_only_opentofu_has() {
    let contains = |outer, inner| run("cidrcontains", &[text(outer), text(inner)]).ok();
    assert_eq!(contains("10.0.0.0/8", "10.1.2.3"), Some(true.into()));
    assert_eq!(contains("10.0.0.0/8", "10.0.0.0/7"), Some(false.into()));
    assert_eq!(contains("10.0.0.0/8", "fd00::1"), None);
    assert_eq!(run("urldecode", &[text("a+%2B%C3%a9")]), Ok(text("a +é")));
    assert!(run("urldecode", &[text("%2")]).is_err());
}
