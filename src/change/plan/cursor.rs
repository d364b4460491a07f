//! Walks a JSON stream through a window, so that the whole is never held.
//!
//! serde_json reads a slice five times as fast as a stream. So the cursor steps over the commas
//! and brackets of the outermost levels, and serde_json checks every key and value between them.

use std::io::Read;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::fault::{Fault, Position, Problem, offset_of};
use super::limits::{MAX_DEPTH, MAX_VALUE_BYTES};

const WINDOW: usize = 256 << 10;
/// Below this level, a value that is skipped is held whole while it is checked.
const STREAMED_DEPTH: usize = 2;

pub struct JsonCursor<R> {
    input: R,
    buffer: Vec<u8>,
    at: usize,
    depth: usize,
    /// A place in the buffer, up to which lines have been counted.
    counted: (usize, Position),
}

impl<R: Read> JsonCursor<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), at: 0, depth: 0, counted: (0, Position::START) }
    }

    pub fn position(&mut self) -> Position {
        let (from, position) = self.counted;
        self.counted = (self.at, position.after(&self.buffer[from..self.at]));
        self.counted.1
    }

    pub fn fault(&mut self, cause: Problem) -> Fault {
        cause.at(self.position())
    }

    /// What has been read but not consumed.
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    pub fn consume(&mut self, length: usize) {
        self.at += length.min(self.ahead().len());
    }

    /// At least doubles what lies ahead, so that a long value is parsed only a few times. False at
    /// the end of the input.
    pub fn read_more(&mut self) -> Result<bool, Fault> {
        self.counted = (0, self.position());
        self.buffer.drain(..std::mem::take(&mut self.at));
        let held = self.buffer.len();
        if held > MAX_VALUE_BYTES {
            return Err(self.fault(Problem::TooLarge));
        }
        let wanted = held.min(MAX_VALUE_BYTES - held).max(WINDOW);
        self.buffer.reserve(wanted);
        Ok((&mut self.input).take(wanted as u64).read_to_end(&mut self.buffer)? > 0)
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Result<Option<u8>, Fault> {
        loop {
            match self.ahead().first().copied() {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                Some(byte) => return Ok(Some(byte)),
                None if self.read_more()? => {}
                None => return Ok(None),
            }
        }
    }

    fn eat(&mut self, wanted: u8) -> Result<bool, Fault> {
        let found = self.peek()?.ok_or_else(|| self.fault(Problem::Cut))? == wanted;
        self.at += usize::from(found);
        Ok(found)
    }

    fn expect(&mut self, wanted: u8) -> Result<(), Fault> {
        if self.eat(wanted)? {
            return Ok(());
        }
        let comma = if wanted == b':' { "" } else { "`,` or " };
        Err(self.fault(Problem::Syntax(format!("expected {comma}`{}`", char::from(wanted)))))
    }

    /// `member` must consume the value of the key that it is given.
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &str) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.sequence(*b"{}", |cursor| {
            if cursor.peek()?.is_some_and(|byte| byte != b'"') {
                return Err(cursor.fault(Problem::Syntax("key must be a string".to_owned())));
            }
            let key: String = cursor.parse()?;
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
            return self.parse();
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.fault(Problem::TooDeep));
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

    pub fn parse<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        Ok(self.next()?.0)
    }

    /// The text of the next value, and where it starts.
    pub fn value(&mut self) -> Result<(Position, &str), Fault> {
        self.peek()?;
        Ok((self.position(), self.next::<IgnoredAny>()?.1))
    }

    pub fn skip(&mut self) -> Result<(), Fault> {
        match self.peek()? {
            Some(b'{') if self.depth < STREAMED_DEPTH => self.object(|cursor, _| cursor.skip()),
            Some(b'[') if self.depth < STREAMED_DEPTH => self.array(Self::skip),
            _ => self.parse::<IgnoredAny>().map(drop),
        }
    }

    fn next<T: DeserializeOwned>(&mut self) -> Result<(T, &str), Fault> {
        self.peek()?;
        let (result, length) = loop {
            let mut values = serde_json::Deserializer::from_slice(self.ahead()).into_iter::<T>();
            let Some(result) = values.next() else { return Err(self.fault(Problem::Cut)) };
            let length = match &result {
                Ok(_) => values.byte_offset(),
                Err(error) if error.is_eof() => self.ahead().len(),
                Err(error) => offset_of(error, self.ahead()),
            };
            // What the window's edge cuts may look like an error, or like a shorter number.
            if length + 1 < self.ahead().len() || !self.read_more()? {
                break (result, length);
            }
        };
        let start = self.at;
        self.consume(length);
        let value = result.map_err(|error| self.fault(Problem::from(&error)))?;
        // serde_json does not check the encoding of the strings that it skips.
        match str::from_utf8(&self.buffer[start..self.at]) {
            Ok(text) => Ok((value, text)),
            Err(error) => {
                let (from, position) = self.counted;
                let valid = &self.buffer[from..start + error.valid_up_to()];
                Err(Problem::NotUtf8.at(position.after(valid)))
            }
        }
    }
}

#[test]
fn the_edge_of_the_window_may_fall_anywhere_in_a_value() {
    let values = r#"-12.5e+3,true,null,"é\u00e9\ud83d\ude00\"",{"k" : [1.5,-1e3,"\u0041"]}]"#;
    let expected: Vec<serde_json::Value> = serde_json::from_str(&format!("[{values}")).unwrap();
    for inside in 0..=values.len() {
        let text = format!("[{}{values}", " ".repeat(WINDOW - 1 - inside));
        let mut found = Vec::<serde_json::Value>::new();
        let mut cursor = JsonCursor::new(text.as_bytes());
        cursor.array(|cursor| cursor.parse().map(|value| found.push(value))).unwrap();
        assert_eq!(found, expected);
        assert_eq!(cursor.position().column, text.chars().count() + 1);
        JsonCursor::new(text.as_bytes()).skip().unwrap();
    }
}
