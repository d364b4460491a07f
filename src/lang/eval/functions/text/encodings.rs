//! Base64, character sets and URLs.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::call::{TextCall, TextOutcome, TextStop, invalid, string, utf8};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);
const ESCAPED_IN_QUERY: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');

pub fn base64(bytes: &[u8]) -> TextOutcome {
    string(BASE64.encode(bytes))
}

fn bytes_of(base64: &str) -> TextOutcome<Vec<u8>> {
    BASE64.decode(base64.replace(['\r', '\n'], "")).map_err(|_| invalid("not valid Base64"))
}

pub fn base64_decode(call: &mut TextCall) -> TextOutcome {
    string(utf8(&bytes_of(call.text(0)?)?)?)
}

/// For other character sets, Go's tables and names differ from those of `encoding_rs`.
pub fn text_encode(call: &mut TextCall) -> TextOutcome {
    let text = call.text(0)?;
    base64(&match call.text(1)?.to_ascii_lowercase().as_str() {
        "utf-8" => text.into(),
        "utf-16le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        "utf-16" if !text.is_empty() => {
            [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect()
        }
        "iso-8859-1" | "latin1" => (text.chars().map(u8::try_from))
            .collect::<Result<Vec<u8>, _>>()
            .map_err(|_| invalid("the character set lacks a character"))?,
        "windows-1252" | "us-ascii" if text.is_ascii() => text.into(),
        _ => return Err(TextStop::Inexact),
    })
}

pub fn text_decode(call: &mut TextCall) -> TextOutcome {
    use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, mem};
    let bytes = bytes_of(call.text(0)?)?;
    let text = match (call.text(1)?.to_ascii_lowercase().as_str(), bytes.as_slice()) {
        ("utf-8", bytes) => UTF_8.decode_without_bom_handling(bytes).0,
        ("utf-16le", bytes) | ("utf-16", [0xff, 0xfe, bytes @ ..]) => {
            UTF_16LE.decode_without_bom_handling(bytes).0
        }
        ("utf-16", [0xfe, 0xff, bytes @ ..]) | ("utf-16" | "utf-16be", bytes) => {
            UTF_16BE.decode_without_bom_handling(bytes).0
        }
        ("iso-8859-1" | "latin1", bytes) => mem::decode_latin1(bytes),
        ("windows-1252" | "us-ascii", bytes) if bytes.is_ascii() => mem::decode_latin1(bytes),
        _ => return Err(TextStop::Inexact),
    };
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(invalid("the bytes are not valid in that character set"));
    }
    string(text)
}

pub fn url_encode(call: &mut TextCall) -> TextOutcome {
    string(utf8_percent_encode(call.text(0)?, ESCAPED_IN_QUERY).to_string().replace(' ', "+"))
}

pub fn url_decode(call: &mut TextCall) -> TextOutcome {
    let text = call.text(0)?.replace('+', " ");
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(is_escape) {
        return Err(invalid("a percent sign is not followed by two hexadecimal digits"));
    }
    string(percent_decode_str(&text).decode_utf8().map_err(|_| TextStop::Inexact)?)
}
