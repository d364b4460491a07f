//! `tracing` events as the JSON lines that the CLI copies from stderr into its own log.

use std::fmt;

use serde_json::Map;
use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

pub fn start() {
    let mut variables = ["TF_LOG_PROVIDER", "TF_LOG"].into_iter();
    let setting =
        variables.find_map(|name| std::env::var(name).ok().filter(|setting| !setting.is_empty()));
    let level = match setting {
        Some(off) if off.eq_ignore_ascii_case("off") => return,
        // The CLI takes any other word, such as JSON, for TRACE.
        Some(word) => word.parse().unwrap_or(Level::TRACE),
        None => Level::WARN,
    };
    let lines = tracing_subscriber::fmt::layer()
        .event_format(JsonLine)
        .with_writer(std::io::stderr)
        // Reporting a failed write panics once the CLI has closed the pipe.
        .log_internal_errors(false);
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing_subscriber::registry().with(lines).with(own_events).init();
}

struct JsonLine;

impl<S, N> FormatEvent<S, N> for JsonLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        // The CLI parses exactly six fractional digits, which is what this writes.
        let mut timestamp = String::new();
        SystemTime.format_time(&mut Writer::new(&mut timestamp))?;
        let level = event.metadata().level().as_str().to_lowercase();

        let mut line = Map::new();
        line.insert("@timestamp".to_owned(), timestamp.into());
        line.insert("@level".to_owned(), level.into());
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let name = if field.name() == "message" { "@message" } else { field.name() };
            line.insert(name.to_owned(), format!("{value:?}").into());
        });
        writeln!(writer, "{}", serde_json::Value::Object(line))
    }
}
