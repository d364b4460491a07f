//! One file per resource, data source and function: decode, call the core, report.

mod config;
mod config_source;
mod evaluated;
mod explained;
mod functions;
mod instances;
mod instances_input;
mod key_input;
mod keys;
mod lint;
mod settings;
mod teardown;
mod verdict;

use crate::plugin::Provider;
use settings::Settings;

pub fn guard() -> Provider<Settings> {
    Provider {
        schema: settings::schema(),
        configure: Settings::read,
        resources: vec![
            config::resource(),
            instances::resource(),
            keys::resource(),
            lint::resource(),
        ],
        data_sources: vec![config_source::data_source(), keys::data_source(), lint::data_source()],
        functions: functions::all(),
    }
}
