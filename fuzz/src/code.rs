//! The targets that read Terraform code.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use terraform_provider_guard::fuzzing::eval::{self, Inputs};
use terraform_provider_guard::fuzzing::load::{Configuration, Entry, Files, Overrides};
use terraform_provider_guard::fuzzing::syntax::{self, Body, Span};

/// Reads the text in each syntax. Every span and error points at whole characters of it.
pub fn syntax(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for parse in [syntax::parse_native, syntax::parse_json, syntax::parse_json_values] {
        match parse(&text, 0) {
            Ok(parsed) => {
                check_body(&parsed.body, &text);
                parsed.comments.iter().for_each(|comment| check_span(comment.span, &text));
            }
            Err(error) => assert!(text.is_char_boundary(error.offset)),
        }
    }
    for parse in [syntax::parse_expression, syntax::parse_template] {
        match parse(&text) {
            Ok(whole) => whole.walk(&mut |expr| check_span(expr.span, &text)),
            Err(error) => assert!(text.is_char_boundary(error.offset)),
        }
    }
}

fn check_body(body: &Body, text: &str) {
    for attribute in &body.attributes {
        check_span(attribute.name.span, text);
        attribute.value.walk(&mut |expr| {
            check_span(expr.span, text);
            assert!(expr.children().all(|child| expr.span.contains(child.span)));
        });
    }
    for block in &body.blocks {
        check_span(block.span, text);
        block.labels.iter().for_each(|label| check_span(label.span, text));
        check_body(&block.body, text);
    }
}

fn check_span(span: Span, text: &str) {
    assert!(text.get(span.range()).is_some());
}

/// Expands a root module. What follows a line of `---` is the module `./m`.
pub fn eval(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let files = ["", "m"].into_iter().zip(text.splitn(2, "\n---\n")).map(|(folder, code)| {
        let name = if code.starts_with('{') { "main.tf.json" } else { "main.tf" };
        (Path::new(folder).join(name), code.to_owned())
    });
    let files = Arc::new(Memory(files.collect()));
    eval::with_deep_stack(|| {
        if let Ok(configuration) = Configuration::load(files, Path::new("."), Overrides::default())
        {
            drop(eval::expand(&configuration, &Inputs::default()));
        }
    });
}

struct Memory(Vec<(PathBuf, String)>);

impl Files for Memory {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let inside = self.0.iter().filter(|(path, _)| path.parent() == Some(without_dot(folder)));
        Ok(inside.map(|(path, _)| Entry { path: path.clone(), is_folder: false }).collect())
    }

    fn read(&self, file: &Path) -> io::Result<Vec<u8>> {
        let (_, code) = (self.0.iter().find(|(path, _)| path == without_dot(file)))
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(code.clone().into_bytes())
    }
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
