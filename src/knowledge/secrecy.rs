//! Whether a value may be shown: by the plan's marks, by its argument's name, and by its own shape.

use aho_corasick::AhoCorasick;
use foldhash::HashSet;

use super::naming::{self, Role};

/// What no message shows: every value that is marked as sensitive anywhere, and any URL with a password.
#[derive(Default)]
pub struct Secrets {
    whole: HashSet<Box<str>>,
    parts: Option<AhoCorasick>,
}

impl Secrets {
    /// A shorter secret would turn up inside most names by chance.
    const SHORTEST_PART: usize = 4;

    pub fn new(whole: HashSet<Box<str>>) -> Result<Self, aho_corasick::BuildError> {
        let parts = whole
            .iter()
            .map(|secret| secret.as_bytes())
            .filter(|secret| secret.len() >= Self::SHORTEST_PART);
        let parts = AhoCorasick::builder().ascii_case_insensitive(true).build(parts)?;
        Ok(Self { whole, parts: (parts.patterns_len() > 0).then_some(parts) })
    }

    /// Texts that may be no secrets at all, and so do not hide the names that they are part of.
    pub fn exactly(whole: HashSet<Box<str>>) -> Self {
        Self { whole, parts: None }
    }

    /// An ARN or a URL may hold a copy of a secret name.
    pub fn are_in(&self, text: &str) -> bool {
        self.whole.contains(text)
            || has_url_password(text)
            || self.parts.as_ref().is_some_and(|parts| parts.is_match(text))
    }
}

/// Whether the text holds `scheme://user:password@`. People leave `/` and `@` in a login unescaped.
fn has_url_password(text: &str) -> bool {
    let has_password = |url: &str| {
        let word = url.split(|letter: char| letter.is_whitespace() || letter == '"').next()?;
        let (user, password) = word.rsplit_once('@')?.0.split_once(':')?;
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
        Some(!user.contains('/') && !password.is_empty() && !is_port)
    };
    text.contains('@') && text.split("://").skip(1).any(|url| has_password(url) == Some(true))
}

/// Whether a value that is no secret may stand in a message. A name may, and an object's content may not.
pub fn describes_object(role: Role, is_content: bool, text: &str) -> bool {
    role >= Role::Label || !(is_content || naming::is_prose(text))
}

/// Too small or too regular to be a secret: a flag, a port or a size, or a network's range.
pub fn is_plain(text: &str) -> bool {
    let is_a_range = text.split_once('/').is_some_and(|(start, length)| {
        start.parse::<std::net::IpAddr>().is_ok() && length.parse::<u8>().is_ok()
    });
    text.is_empty() || naming::is_flag(text) || text.parse::<u16>().is_ok() || is_a_range
}

/// Whether the name of an argument or a variable suggests that it holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    naming::role("", &[&name]) == Role::Content
        || ["secret", "token", "passw", "credential"].iter().any(|part| name.contains(part))
}

/// Whether a word is as random as a token, or is the login of a URL.
pub fn looks_secret(word: &str) -> bool {
    let has_digit = word.contains(|letter: char| letter.is_ascii_digit());
    let is_random = word.len() >= 20 || (word.len() >= 8 && word.contains(char::is_uppercase));
    (has_digit && is_random) || word.split_once('@').is_some_and(|(login, _)| login.contains(':'))
}

/// Code under review could ask for any environment variable, and have a report print it as a name.
pub fn may_show_variable(name: &str, text: &str) -> bool {
    /// A longer value of the environment may well be a token.
    const LONGEST_PLAIN: usize = 32;
    !is_secret_name(name)
        && !["pass", "key"].iter().any(|part| name.to_lowercase().contains(part))
        && text.len() <= LONGEST_PLAIN
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./,".contains(letter))
}

#[test]
fn a_url_is_a_secret_only_with_a_password() {
    for (text, is_secret) in [
        ("postgres://bob:hush@db", true),
        ("redis://:hush@cache:6379/0", true),
        ("postgres://bob@server:hu/sh@db/app", true),
        ("amqp://bob:1234@queue", true),
        (r#"{"site":"https://example.com","db":"mysql://bob:hush@db"}"#, true),
        (r#"{"site":"https://example.com","owner":"bob@example.com"}"#, false),
        ("ssh://git@example.com:22/net.git", false),
        ("oci://example.com:5000/app@sha256:ab", false),
        ("https://example.com/user:bob@example.com", false),
        ("user:bob@example.com", false),
    ] {
        assert_eq!(Secrets::default().are_in(text), is_secret, "{text}");
    }
}
