//! Functions that read a file or render a template.

use std::cell::Cell;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::call::{TextCall, TextOutcome, TextStop, invalid, utf8};
use super::hashes::Hash;
use super::paths::{clean, outside_home};
use crate::lang::eval::convert::convert;
use crate::lang::eval::{Error, Symbol, Type};
use crate::lang::syntax::is_identifier;

const MOST_NESTED_TEMPLATES: usize = 16;

thread_local! {
    static OPEN_TEMPLATES: Cell<usize> = const { Cell::new(0) };
}

pub fn locate(path: &str, call: &TextCall) -> PathBuf {
    call.host.root_folder().join(clean(path))
}

/// Only what Terraform would fail on too is an error, since `try` turns an error into a value.
pub fn explain(error: &io::Error) -> TextStop {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => invalid("there is no such file"),
        _ => TextStop::Unread,
    }
}

fn unread(stop: TextStop) -> TextStop {
    if matches!(stop, TextStop::Unknown(_)) { TextStop::Unread } else { stop }
}

fn open(call: &mut TextCall) -> TextOutcome<io::Result<Vec<u8>>> {
    let path = locate(outside_home(call.text(0)?).map_err(unread)?, call);
    let content = call.host.files().read(&path);
    if content.is_err() && call.host.files().list(&path).is_ok() {
        return Err(invalid("the path names a folder"));
    }
    call.spend_bytes(content.as_ref().map_or(0, Vec::len))?;
    Ok(content)
}

/// The file that the first argument names.
pub fn read(call: &mut TextCall) -> TextOutcome<Vec<u8>> {
    open(call)?.map_err(|error| explain(&error))
}

pub fn read_text(call: &mut TextCall) -> TextOutcome<String> {
    Ok(utf8(&read(call)?)?.into())
}

pub fn exists(call: &mut TextCall) -> TextOutcome {
    match open(call)? {
        Ok(_) => Ok(true.into()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false.into()),
        Err(error) => Err(explain(&error)),
    }
}

pub fn template_file(call: &mut TextCall) -> TextOutcome {
    let (template, variables) = (read_text(call)?, call.value(1)?);
    if variables.as_symbol().is_some() {
        // The result changes with the file's content, and not with its name.
        let operands = [Hash::Sha256.hex(&template)?, variables.clone()];
        return Ok(Symbol::derived("templatefile", &operands, Type::Dynamic));
    }
    render(&template, call)
}

pub fn template_string(call: &mut TextCall) -> TextOutcome {
    Ok(convert(&render(call.text(0)?, call)?, &Type::String)?)
}

fn render(template: &str, call: &mut TextCall) -> TextOutcome {
    let variables = call.value(1)?;
    if variables.as_symbol().is_some() {
        return Err(TextStop::Inexact);
    }
    let variables = variables.fields().ok_or_else(|| invalid("the variables must be a map"))?;
    if !variables.keys().all(|name| is_identifier(name)) {
        return Err(invalid("the name of a variable is not valid"));
    }
    let open = OPEN_TEMPLATES.get();
    if open >= MOST_NESTED_TEMPLATES {
        let cause = format!("templates call each other more than {MOST_NESTED_TEMPLATES} deep");
        return Err(Error::Limit(cause).into());
    }
    OPEN_TEMPLATES.set(open + 1);
    let rendered = call.host.render(template, variables);
    OPEN_TEMPLATES.set(open);
    Ok(rendered?)
}
