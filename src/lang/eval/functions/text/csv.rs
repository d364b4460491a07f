//! `csvdecode`.

use std::sync::LazyLock;

use csv::{ReaderBuilder, Terminator};
use regex::Regex;

use super::call::{TextCall, TextOutcome, invalid, key};
use crate::lang::eval::{Data, Value};

/// The crate forgives a stray quote, and Go does not.
static WELL_QUOTED: LazyLock<Result<Regex, regex::Error>> =
    LazyLock::new(|| Regex::new(r#"^(?:(?:(?:"[^"]*")+|[^",\n]*)(?:[,\n]|$))*$"#));

pub fn decode(call: &mut TextCall) -> TextOutcome {
    let text = call.text(0)?;
    // The empty first line stops the crate from dropping a byte order mark, which Terraform keeps.
    let text = format!("\n{}", text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n"));
    if !WELL_QUOTED.as_ref().is_ok_and(|regex| regex.is_match(&text)) {
        return Err(invalid("a quote is out of place"));
    }
    call.host.spend(text.matches([',', '\n']).count())?;
    let mut records = ReaderBuilder::new()
        .has_headers(false)
        .terminator(Terminator::Any(b'\n'))
        .from_reader(text.as_bytes())
        .into_records()
        .map(|record| record.map_err(|_| invalid("a line has the wrong number of fields")));
    let header = records.next().ok_or_else(|| invalid("the header line is missing"))??;
    let names: Vec<_> = header.iter().map(key).collect();
    let row = |record: &csv::StringRecord| {
        Value::object(names.iter().cloned().zip(record.iter().map(Value::string)))
    };
    let sample = row(&header);
    if sample.children().count() < names.len() {
        return Err(invalid("two columns have the same name"));
    }
    let rows = records.map(|record| Ok(row(&record?))).collect::<TextOutcome<_>>()?;
    Ok(Data::List(sample.ty(), rows).into())
}
