//! One source file: which files count, reading one, and turning offsets into lines.

use std::cell::OnceCell;
use std::fs;
use std::io;
use std::path::Path;

use super::Span;
use crate::report::words::visible;
use crate::report::{Excerpt, Failure};

pub const NO_FILES: &str = "it holds no .tf, .tf.json, .tofu or .tofu.json file";
const MAX_FILE_BYTES: u64 = 16 << 20;
const EXTENSIONS: [&str; 4] = [".tf", ".tf.json", ".tofu", ".tofu.json"];
/// How much of a long line, such as minified JSON, stands on either side of the mark.
const EXCERPT_MARGIN: usize = 100;

pub struct SourceFile {
    /// The path that messages show.
    pub name: String,
    pub text: String,
    line_starts: OnceCell<Vec<usize>>,
}

/// As in Terraform, hidden files are editors' business.
pub fn is_terraform_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    !name.starts_with('.')
        && EXTENSIONS.iter().any(|extension| name.ends_with(extension))
        && !path.is_dir()
}

impl SourceFile {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text, line_starts: OnceCell::new() }
    }

    /// The Terraform files directly in a folder, of which there must be one.
    pub fn read_folder(folder: &Path, name: fn(&Path) -> String) -> Result<Vec<Self>, Failure> {
        let list =
            || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>();
        let mut paths = list().map_err(|error| Failure::of(name(folder), error))?;
        paths.retain(|path| is_terraform_file(path));
        if paths.is_empty() {
            return Err(Failure::of(name(folder), NO_FILES));
        }
        paths.sort();
        paths.iter().map(|path| Self::read(path, name(path))).collect()
    }

    fn read(path: &Path, name: String) -> Result<Self, Failure> {
        let bytes = fs::metadata(path).and_then(|metadata| match metadata.len() {
            _ if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
            ..=MAX_FILE_BYTES => fs::read(path),
            _ => Err(io::Error::other("it is larger than 16 MiB, which is guard's limit")),
        });
        match bytes {
            Ok(bytes) => Ok(Self::new(name, encoding_rs::UTF_8.decode(&bytes).0.into_owned())),
            Err(error) => Err(Failure::of(name, error)),
        }
    }

    pub(super) fn is_json(&self) -> bool {
        self.name.ends_with(".json")
    }

    /// The name without its extension, and whether it is one of OpenTofu's.
    pub(super) fn stem(&self) -> (&str, bool) {
        let name = self.name.strip_suffix(".json").unwrap_or(&self.name);
        name.rsplit_once('.').map_or((name, false), |(stem, extension)| (stem, extension == "tofu"))
    }

    pub(super) fn is_override(&self) -> bool {
        let stem = self.stem().0.rsplit('/').next().unwrap_or_default();
        stem == "override" || stem.ends_with("_override")
    }

    /// The line's number, from 1, and the offsets of its start and end.
    fn line_at(&self, offset: usize) -> (usize, usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter()
                .chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1))
                .collect()
        });
        let number = starts.partition_point(|&start| start <= offset);
        (number, starts[number - 1], starts.get(number).map_or(self.text.len(), |next| next - 1))
    }

    pub fn line(&self, offset: usize) -> usize {
        self.line_at(offset).0
    }

    pub(super) fn failure(&self, offset: usize, cause: String) -> Failure {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start, _) = self.line_at(offset);
        let column = self.text[start..offset].chars().count() + 1;
        Failure { file: self.name.clone(), position: Some((line, column)), cause }
    }

    pub fn excerpt(&self, span: Span) -> Excerpt {
        let (line, line_start, line_end) = self.line_at(span.start);
        let boundary =
            |offset: usize| self.text.floor_char_boundary(offset.clamp(line_start, line_end));
        let (start, end) =
            (boundary(span.start), boundary(span.end.min(span.start + EXCERPT_MARGIN)));
        let [before, marked, after] = [
            boundary(start.saturating_sub(EXCERPT_MARGIN))..start,
            start..end,
            end..boundary(end + EXCERPT_MARGIN),
        ]
        .map(|range| visible(self.text[range].trim_end_matches('\r')));
        let range = before.len()..before.len() + marked.len();
        Excerpt { file: self.name.clone(), line, text: before + &marked + &after, marked: range }
    }
}
