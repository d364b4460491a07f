//! One file per resource, data source and function: decode, call the core, report.

mod functions;
mod instances;
mod instances_input;
mod key_input;
mod keys;
mod lint;
mod settings;
mod verdict;

use crate::plugin::Provider;
use settings::Settings;

pub fn guard() -> Provider<Settings> {
    Provider {
        schema: settings::schema(),
        configure: Settings::read,
        resources: vec![instances::resource(), keys::resource(), lint::resource()],
        data_sources: vec![keys::data_source(), lint::data_source()],
        functions: functions::all(),
    }
}
