//! Limits that bound a tree's height and size. Within them, parsing, walking, cloning and dropping
//! a tree fit in a thread's default stack of 2 MiB, even in a debug build.

use super::{Result, SyntaxError};

/// Blocks, brackets, interpolations and directives inside one another.
pub const MAX_DEPTH: usize = 100;
/// Operators on one path from an expression down to an operand, as in `a || b || c`.
pub const MAX_CHAIN: usize = 512;
/// Values, names, operators and blocks in one file.
pub const MAX_ITEMS: usize = 4_000_000;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    depth: usize,
    items: usize,
}

impl Usage {
    pub fn descend(&mut self, offset: usize) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(past(offset, &format!("this nests more than {MAX_DEPTH} levels deep")));
        }
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn add_items(&mut self, count: usize, offset: usize) -> Result<()> {
        self.items += count;
        if self.items > MAX_ITEMS {
            return Err(past(
                offset,
                &format!("the file has more than {MAX_ITEMS} values and names"),
            ));
        }
        Ok(())
    }
}

pub fn check_chain(length: usize, offset: usize) -> Result<()> {
    if length > MAX_CHAIN {
        return Err(past(offset, &format!("this chains more than {MAX_CHAIN} operators")));
    }
    Ok(())
}

/// Spans count bytes in 32 bits.
pub fn check_length(text: &str) -> Result<()> {
    u32::try_from(text.len()).map(drop).map_err(|_| past(0, "the text is longer than 4 GiB"))
}

fn past(offset: usize, limit: &str) -> SyntaxError {
    SyntaxError::new(offset, format!("{limit}, which is guard's limit"))
}
