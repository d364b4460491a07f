//! Walks a JSON stream without holding it. A value is either handed whole to serde, or skipped
//! by its quotes and brackets alone, which is several times faster than parsing it.

use std::io::Read;

use super::Fault;
use super::scanner::Scanner;

const CHUNK: usize = 64 << 10;
pub const MAX_DEPTH: usize = 120;
pub const MAX_VALUE_BYTES: usize = 256 << 20;

pub struct Cursor<R> {
    input: R,
    buffer: Vec<u8>,
    at: usize,
    depth: usize,
}

impl<R: Read> Cursor<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), at: 0, depth: 0 }
    }

    /// Drops the bytes before `from` and reads more. False at the end of the input.
    fn refill(&mut self, from: usize) -> Result<bool, Fault> {
        self.buffer.drain(..from);
        self.at -= from;
        if self.buffer.len() > MAX_VALUE_BYTES {
            return Err(Fault::TooLarge);
        }
        Ok((&mut self.input).take(CHUNK as u64).read_to_end(&mut self.buffer)? > 0)
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Result<Option<u8>, Fault> {
        loop {
            match self.buffer.get(self.at).copied() {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                Some(byte) => return Ok(Some(byte)),
                None if self.refill(self.at)? => {}
                None => return Ok(None),
            }
        }
    }

    /// Text of two or four bytes to a character has a zero among any two.
    pub fn is_at_wide_text(&self) -> bool {
        self.buffer[self.at..].iter().take(2).any(|&it| it == 0)
    }

    /// The start of the rest of this line. All of it is consumed.
    pub fn line(&mut self) -> Result<Vec<u8>, Fault> {
        let start = self.buffer[self.at..]
            .iter()
            .take(200)
            .take_while(|&&it| it != b'\n')
            .copied()
            .collect();
        loop {
            let end = memchr::memchr(b'\n', &self.buffer[self.at..]);
            self.at = end.map_or(self.buffer.len(), |it| self.at + it);
            if end.is_some() || !self.refill(self.at)? {
                return Ok(start);
            }
        }
    }

    fn eat(&mut self, wanted: u8) -> Result<bool, Fault> {
        let found = self.peek()?.ok_or(Fault::Cut)? == wanted;
        self.at += usize::from(found);
        Ok(found)
    }

    fn expect(&mut self, wanted: u8) -> Result<(), Fault> {
        if self.eat(wanted)? { Ok(()) } else { Err(Fault::Malformed) }
    }

    /// `member` must consume the value of the key that it is given.
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &str) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut key = String::new();
        self.sequence(*b"{}", |cursor| {
            let [b'"', name @ .., b'"'] = cursor.value()? else { return Err(Fault::Malformed) };
            key.clear();
            key += &String::from_utf8_lossy(name);
            cursor.expect(b':')?;
            member(cursor, &key)
        })
    }

    pub fn array(
        &mut self,
        element: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.sequence(*b"[]", element)
    }

    /// Null counts as empty.
    fn sequence(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if !self.eat(open)? {
            return if self.value()? == b"null" { Ok(()) } else { Err(Fault::Malformed) };
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Fault::TooDeep);
        }
        if !self.eat(close)? {
            item(self)?;
            while self.eat(b',')? {
                item(self)?;
            }
            self.expect(close)?;
        }
        self.depth -= 1;
        Ok(())
    }

    pub fn parse<T: serde::de::DeserializeOwned>(&mut self) -> Result<T, Fault> {
        Ok(serde_json::from_slice(self.value()?)?)
    }

    pub fn value(&mut self) -> Result<&[u8], Fault> {
        let start = self.scan(true)?;
        Ok(&self.buffer[start..self.at])
    }

    pub fn skip(&mut self) -> Result<(), Fault> {
        self.scan(false).map(drop)
    }

    /// Moves past one value, and returns where it starts if it was to be kept.
    fn scan(&mut self, keep: bool) -> Result<usize, Fault> {
        self.peek()?;
        let (mut start, mut scanner) = (self.at, Scanner::with_room(MAX_DEPTH - self.depth));
        loop {
            if let Some(length) = scanner.feed(&self.buffer[self.at..])? {
                self.at += length;
                return Ok(start);
            }
            self.at = self.buffer.len();
            if !self.refill(if keep { start } else { self.at })? {
                return Err(Fault::Cut);
            }
            start = 0;
        }
    }
}
