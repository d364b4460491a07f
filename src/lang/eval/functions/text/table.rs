//! Each text function's parameters, the type of its result, and its code.

use self::TextParameter::{Any, Number, Text, Texts};
use super::call::{TextCall, TextOutcome, TextStop, string};
use super::hashes::Hash::{Md5, Sha1, Sha256, Sha512};
use super::{
    csv, dates, encodings, files, fileset, format, hashes, json, networks, paths, regexes, strings,
    yaml_decode, yaml_encode,
};
use crate::lang::eval::Type;

#[derive(Clone, Copy)]
pub enum TextParameter {
    Text,
    Number,
    Texts,
    /// The only kind that may be null.
    Any,
}

type Run = fn(&mut TextCall) -> TextOutcome;

pub struct TextFunction {
    pub parameters: &'static [TextParameter],
    /// Any number of these may follow.
    pub rest: Option<TextParameter>,
    /// The type of the symbol that stands for a result that is not known.
    pub result: Type,
    pub run: Run,
}

impl TextFunction {
    fn giving(self, result: Type) -> Self {
        Self { result, ..self }
    }

    fn giving_list(self) -> Self {
        self.giving(Type::List(Type::String.into()))
    }

    fn then(self, rest: TextParameter) -> Self {
        Self { rest: Some(rest), ..self }
    }
}

fn of(parameters: &'static [TextParameter], run: Run) -> TextFunction {
    TextFunction { parameters, rest: None, result: Type::String, run }
}

fn one(run: Run) -> TextFunction {
    of(&[Text], run)
}

fn two(run: Run) -> TextFunction {
    of(&[Text, Text], run)
}

fn test(run: Run) -> TextFunction {
    two(run).giving(Type::Bool)
}

pub fn find(name: &str) -> Option<TextFunction> {
    on_strings(name).or_else(|| on_notations(name)).or_else(|| on_files(name))
}

fn on_strings(name: &str) -> Option<TextFunction> {
    Some(match name {
        "chomp" => one(|call| string(call.text(0)?.trim_end_matches(['\r', '\n']))),
        "endswith" => test(|call| Ok(call.text(0)?.ends_with(call.text(1)?).into())),
        "indent" => of(&[Number, Text], strings::indent),
        "join" => one(strings::join).then(Texts),
        "lower" => one(strings::lower),
        "replace" => of(&[Text, Text, Text], strings::replace),
        "split" => two(strings::split).giving_list(),
        "startswith" => test(|call| Ok(call.text(0)?.starts_with(call.text(1)?).into())),
        "strcontains" => test(|call| Ok(call.text(0)?.contains(call.text(1)?).into())),
        "strrev" => one(strings::reverse),
        "substr" => of(&[Text, Number, Number], strings::substring),
        "title" => one(strings::title),
        "trim" => two(strings::trim),
        "trimprefix" => two(strings::trim_prefix),
        "trimspace" => one(|call| string(call.text(0)?.trim())),
        "trimsuffix" => two(strings::trim_suffix),
        "upper" => one(strings::upper),

        "format" => one(format::format).then(Any),
        "formatlist" => one(format::format_list).then(Any).giving_list(),
        "regex" => two(regexes::first).giving(Type::Dynamic),
        "regexall" => two(regexes::all).giving(Type::Dynamic),
        _ => return None,
    })
}

fn on_notations(name: &str) -> Option<TextFunction> {
    Some(match name {
        "base64decode" => one(encodings::base64_decode),
        "base64encode" => one(|call| encodings::base64(call.text(0)?.as_bytes())),
        "base64gunzip" | "base64gzip" => one(|_| Err(TextStop::Inexact)),
        "csvdecode" => one(csv::decode).giving(Type::Dynamic),
        "jsondecode" => one(json::decode).giving(Type::Dynamic),
        "jsonencode" => of(&[Any], |call| string(json::encode(call.value(0)?, call)?)),
        "textdecodebase64" => two(encodings::text_decode),
        "textencodebase64" => two(encodings::text_encode),
        "urldecode" => one(encodings::url_decode),
        "urlencode" => one(encodings::url_encode),
        "yamldecode" => one(yaml_decode::decode).giving(Type::Dynamic),
        "yamlencode" => of(&[Any], yaml_encode::encode),

        "base64sha256" => one(|call| Sha256.base64(call.text(0)?)),
        "base64sha512" => one(|call| Sha512.base64(call.text(0)?)),
        "md5" => one(|call| Md5.hex(call.text(0)?)),
        "rsadecrypt" => two(|_| Err(TextStop::Inexact)),
        "sha1" => one(|call| Sha1.hex(call.text(0)?)),
        "sha256" => one(|call| Sha256.hex(call.text(0)?)),
        "sha512" => one(|call| Sha512.hex(call.text(0)?)),
        "uuidv5" => two(hashes::uuid_v5),

        "formatdate" => two(dates::format),
        "timeadd" => two(dates::add),
        "timecmp" => two(dates::compare).giving(Type::Number),

        "cidrcontains" => test(networks::contains),
        "cidrhost" => of(&[Text, Number], networks::host),
        "cidrnetmask" => one(networks::netmask),
        "cidrsubnet" => of(&[Text, Number, Number], networks::subnet),
        "cidrsubnets" => one(networks::subnets).then(Number).giving_list(),
        _ => return None,
    })
}

fn on_files(name: &str) -> Option<TextFunction> {
    Some(match name {
        "abspath" => one(paths::absolute),
        "basename" => one(paths::base_name),
        "dirname" => one(paths::folder_name),
        "pathexpand" => one(|call| string(paths::outside_home(call.text(0)?)?)),

        "file" => one(|call| string(files::read_text(call)?)),
        "filebase64" => one(|call| encodings::base64(&files::read(call)?)),
        "filebase64sha256" => one(|call| Sha256.base64(files::read(call)?)),
        "filebase64sha512" => one(|call| Sha512.base64(files::read(call)?)),
        "fileexists" => one(files::exists).giving(Type::Bool),
        "filemd5" => one(|call| Md5.hex(files::read(call)?)),
        "fileset" => two(fileset::fileset).giving(Type::Set(Type::String.into())),
        "filesha1" => one(|call| Sha1.hex(files::read(call)?)),
        "filesha256" => one(|call| Sha256.hex(files::read(call)?)),
        "filesha512" => one(|call| Sha512.hex(files::read(call)?)),
        "templatefile" => of(&[Text, Any], files::template_file).giving(Type::Dynamic),
        "templatestring" => of(&[Text, Any], files::template_string),
        _ => return None,
    })
}
