//! Patterns over addresses and types, as users write them in settings.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// `*` and `?` are wildcards; brackets and the rest stand for themselves.
#[derive(Clone, Default)]
pub struct Patterns(GlobSet);

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        // What lies within a block or module is matched with it.
        Self::with_suffixes(patterns, &["", ".*", "\\[*"])
    }

    /// For names, which have nothing within them.
    pub fn of_names(patterns: &[String]) -> Result<Self, globset::Error> {
        Self::with_suffixes(patterns, &[""])
    }

    fn with_suffixes(patterns: &[String], suffixes: &[&str]) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let literal = |c: char| if "[]{}\\".contains(c) { format!("\\{c}") } else { c.into() };
            let glob: String = pattern.chars().map(literal).collect();
            for suffix in suffixes {
                set.add(
                    GlobBuilder::new(&format!("{glob}{suffix}")).backslash_escape(true).build()?,
                );
            }
        }
        set.build().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn cover(&self, address: &str) -> bool {
        self.0.is_match(address)
    }
}

#[test]
fn a_pattern_covers_what_is_inside_it_and_nothing_beside_it() {
    let patterns =
        Patterns::new(&["module.a".into(), r#"t.n["x"]"#.into(), "acme_*".into()]).unwrap();
    for inside in ["module.a", "module.a[0].t.n", "module.a.t.n", r#"t.n["x"]"#, "acme_db.main"] {
        assert!(patterns.cover(inside), "{inside}");
    }
    for beside in ["module.ab", "t.n", "t.nx", r#"t.n["y"]"#, "module.b.module.a"] {
        assert!(!patterns.cover(beside), "{beside}");
    }
}
