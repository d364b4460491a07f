//! One file per resource, data source and function: decode, call the core, report.

mod instances;
mod instances_input;
mod settings;
mod verdict;

use crate::plugin::Provider;
use settings::Settings;

pub fn guard() -> Provider<Settings> {
    Provider {
        schema: settings::schema(),
        configure: Settings::read,
        resources: vec![instances::resource()],
        data_sources: vec![],
        functions: vec![],
    }
}
