//! Digests, and the UUIDs that are made from them.

use md5::Digest;
use ring::digest;

use super::call::{TextCall, TextOutcome, TextStop, invalid, string};
use super::encodings;

#[derive(Clone, Copy)]
pub enum Hash {
    Md5,
    Sha1,
    Sha256,
    Sha512,
}

impl Hash {
    fn digest(self, bytes: &[u8]) -> Vec<u8> {
        let algorithm = match self {
            Self::Md5 => return md5::Md5::digest(bytes).to_vec(),
            Self::Sha1 => &digest::SHA1_FOR_LEGACY_USE_ONLY,
            Self::Sha256 => &digest::SHA256,
            Self::Sha512 => &digest::SHA512,
        };
        digest::digest(algorithm, bytes).as_ref().into()
    }

    pub fn hex(self, bytes: impl AsRef<[u8]>) -> TextOutcome {
        let digest = self.digest(bytes.as_ref());
        string(digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }

    pub fn base64(self, bytes: impl AsRef<[u8]>) -> TextOutcome {
        encodings::base64(&self.digest(bytes.as_ref()))
    }
}

pub fn uuid_v5(call: &mut TextCall) -> TextOutcome {
    let namespace = match call.text(0)? {
        "dns" => 0x6ba7b810_9dad_11d1_80b4_00c04fd430c8,
        "url" => 0x6ba7b811_9dad_11d1_80b4_00c04fd430c8,
        "oid" => 0x6ba7b812_9dad_11d1_80b4_00c04fd430c8,
        "x500" => 0x6ba7b814_9dad_11d1_80b4_00c04fd430c8,
        other => parse_uuid(other)?,
    };
    let digest = Hash::Sha1.digest(&[&namespace.to_be_bytes(), call.text(1)?.as_bytes()].concat());
    let bits = u128::from_be_bytes(*digest.first_chunk().ok_or(TextStop::Inexact)?);
    let (version, variant) = (5 << 76, 2 << 62);
    string(hyphenated(bits & !(0xf << 76 | 3 << 62) | version | variant))
}

fn parse_uuid(text: &str) -> TextOutcome<u128> {
    if ![32, 36, 38, 45].contains(&text.len()) {
        return Err(invalid("the namespace is not dns, url, oid, x500 or a UUID"));
    }
    let text = text.to_ascii_lowercase();
    let text = text.trim_start_matches("urn:uuid:").trim_matches(['{', '}']);
    let bits = u128::from_str_radix(&text.replace('-', ""), 16).ok();
    bits.filter(|bits| text == hyphenated(*bits) || text == format!("{bits:032x}"))
        .ok_or(TextStop::Inexact)
}

fn hyphenated(bits: u128) -> String {
    let mut text = format!("{bits:032x}");
    for position in [20, 16, 12, 8] {
        text.insert(position, '-');
    }
    text
}
