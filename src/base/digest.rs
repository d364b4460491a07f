//! A stable digest of texts.

use ring::digest::{Context, SHA256};

/// SHA-256 over a sequence of texts. None of them may be a secret.
#[derive(Clone)]
pub struct Digest(Context);

impl Digest {
    pub fn new() -> Self {
        Self(Context::new(&SHA256))
    }

    pub fn with(mut self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        for part in parts {
            // The length keeps "ab", "c" apart from "a", "bc".
            self.0.update(&(part.as_ref().len() as u64).to_le_bytes());
            self.0.update(part.as_ref());
        }
        self
    }

    pub fn hex(self, bytes: usize) -> String {
        let digest = self.0.finish();
        let digits = digest.as_ref().iter().take(bytes).flat_map(|byte| [byte >> 4, byte & 0xf]);
        digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
    }
}
