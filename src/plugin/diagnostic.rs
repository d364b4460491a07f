//! What the CLI prints as an error or a warning.

use super::proto;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub is_error: bool,
    pub summary: String,
    pub detail: String,
    /// The argument whose source line the CLI shows.
    pub attribute: Option<&'static str>,
}

impl Diagnostic {
    pub fn error(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { is_error: true, summary: summary.into(), detail: detail.into(), attribute: None }
    }

    pub fn warning(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(summary, detail) }
    }

    pub fn invalid(attribute: &'static str, detail: impl Into<String>) -> Self {
        Self {
            attribute: Some(attribute),
            ..Self::error(format!("Invalid value for \"{attribute}\""), detail)
        }
    }
}

impl From<Diagnostic> for proto::Diagnostic {
    fn from(diagnostic: Diagnostic) -> Self {
        use proto::diagnostic::Severity;
        let severity = if diagnostic.is_error { Severity::Error } else { Severity::Warning };
        Self {
            severity: severity.into(),
            summary: diagnostic.summary,
            detail: diagnostic.detail,
            attribute: diagnostic.attribute.map(|name| proto::AttributePath {
                steps: vec![proto::attribute_path::Step { attribute_name: name.to_owned() }],
            }),
        }
    }
}
