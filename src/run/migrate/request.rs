//! What the user asks of `migrate`.

use std::path::{Path, PathBuf};

use crate::base::address::Address;
use crate::run::code::Reading;
use crate::run::policies::Policies;

pub struct Migrate<'a> {
    pub folder: &'a Path,
    pub reading: Reading,
    pub policies: &'a Policies,
    pub blocks: &'a [Address],
    pub key: Option<String>,
    pub moved: Option<PathBuf>,
    pub no_moved: bool,
    pub write: bool,
    pub verify: bool,
}
