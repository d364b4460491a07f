//! Finds where a JSON value ends, by its quotes and brackets alone.

use wide::u8x16;

use super::Fault;

const BLOCK: usize = 64;

#[derive(Default)]
pub struct Scanner {
    /// How deep the value may nest.
    room: usize,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Scanner {
    pub fn with_room(room: usize) -> Self {
        Self { room, ..Self::default() }
    }

    /// How many of the bytes belong to the value, if it ends among them.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Option<usize>, Fault> {
        let mut at = 0;
        while at < bytes.len() {
            let block =
                bytes[at..].first_chunk::<BLOCK>().filter(|_| self.depth > 0 && !self.escaped);
            let (end, length) = match block {
                Some(block) if mask(block, 0, b'\\') == 0 => (self.block(block)?, BLOCK),
                _ => {
                    let length = if self.depth == 0 && !self.in_string {
                        1
                    } else {
                        BLOCK.min(bytes.len() - at)
                    };
                    (self.one_by_one(&bytes[at..at + length])?, length)
                }
            };
            if let Some(end) = end {
                return Ok(Some(at + end));
            }
            at += length;
        }
        Ok(None)
    }

    /// For bytes with no escape among them.
    fn block(&mut self, bytes: &[u8; BLOCK]) -> Result<Option<usize>, Fault> {
        // A running XOR over the quotes sets the bits of the bytes inside strings.
        let quoted = [1, 2, 4, 8, 16, 32]
            .iter()
            .fold(mask(bytes, 0, b'"'), |bits, shift| bits ^ (bits << shift));
        let quoted = if self.in_string { !quoted } else { quoted };
        // The two kinds of bracket differ in one bit.
        let mut brackets = (mask(bytes, 0x20, b'{') | mask(bytes, 0x20, b'}')) & !quoted;
        while brackets != 0 {
            let at = brackets.trailing_zeros() as usize;
            if self.bracket(bytes[at])? {
                return Ok(Some(at + 1));
            }
            brackets &= brackets - 1;
        }
        self.in_string = quoted >> (BLOCK - 1) == 1;
        Ok(None)
    }

    fn one_by_one(&mut self, bytes: &[u8]) -> Result<Option<usize>, Fault> {
        for (at, &byte) in bytes.iter().enumerate() {
            let ends = match byte {
                _ if std::mem::take(&mut self.escaped) => false,
                b'"' => {
                    self.in_string = !self.in_string;
                    !self.in_string && self.depth == 0
                }
                _ if self.in_string => {
                    self.escaped = byte == b'\\';
                    false
                }
                b'}' | b']' | b',' | b' ' | b'\t' | b'\r' | b'\n' if self.depth == 0 => {
                    return Ok(Some(at));
                }
                b'{' | b'[' | b'}' | b']' => self.bracket(byte)?,
                _ => false,
            };
            if ends {
                return Ok(Some(at + 1));
            }
        }
        Ok(None)
    }

    /// Whether it closes the value.
    fn bracket(&mut self, byte: u8) -> Result<bool, Fault> {
        self.depth = if matches!(byte, b'{' | b'[') { self.depth + 1 } else { self.depth - 1 };
        if self.depth > self.room { Err(Fault::TooDeep) } else { Ok(self.depth == 0) }
    }
}

/// One bit for each byte that equals `wanted` once the bits of `ignored` are set in it.
fn mask(bytes: &[u8; BLOCK], ignored: u8, wanted: u8) -> u64 {
    let lanes = bytes.as_chunks::<16>().0.iter().map(|&lane| {
        (u8x16::from_array(lane) | u8x16::splat(ignored)).simd_eq(u8x16::splat(wanted))
    });
    lanes.rev().fold(0, |bits, lane| bits << 16 | u64::from(lane.to_bitmask()))
}

#[test]
fn a_value_ends_at_the_same_byte_wherever_the_input_is_cut() {
    use serde_json::json;
    let mut rng = fastrand::Rng::with_seed(5);
    for round in 0..500 {
        let alphabet: Vec<char> =
            if round % 2 == 0 { "{}[]é, aaaa" } else { "{}[]é\"\\aaaaaaaaaaaaaaaaaaaa" }
                .chars()
                .collect();
        let mut text =
            || -> String { (0..rng.u8(..90)).map(|_| rng.choice(&alphabet).unwrap()).collect() };
        let values = [
            json!({ text(): [text(), { text(): [[], 1] }], "z": text() }),
            json!(text()),
            json!(-1.5e3),
        ];
        for value in values.map(|it| it.to_string()) {
            let whole = format!("{value},{}", "\"rest\"]".repeat(20));
            let (first, second) = whole.as_bytes().split_at(rng.usize(..=value.len()));
            let mut scanner = Scanner::with_room(5);
            let end = scanner
                .feed(first)
                .unwrap()
                .or_else(|| Some(first.len() + scanner.feed(second).unwrap()?));
            assert_eq!(end, Some(value.len()), "{value}");
        }
    }
}
