//! One file per resource, data source and function: decode, call the core, report.

mod evaluated;
mod explained;
mod functions;
mod guard_config;
mod guard_config_source;
mod guard_instances;
mod guard_instances_input;
mod guard_keys;
mod guard_lint;
mod guard_plan;
mod guard_settings;
mod guard_watch;
mod key_input;
mod settings;
mod snapshots;
mod teardown;
mod verdict;

use crate::lang::load::PLAN_GUARD;
use crate::plugin::Provider;
use settings::Settings;

pub fn guard() -> Provider<Settings> {
    Provider {
        schema: settings::schema(),
        configure: Settings::read,
        before_planning: |name| {
            if name == PLAN_GUARD { guard_plan::before_planning() } else { Vec::new() }
        },
        resources: vec![
            guard_config::resource(),
            guard_instances::resource(),
            guard_keys::resource(),
            guard_lint::resource(),
            guard_plan::resource(),
            guard_watch::resource(),
        ],
        data_sources: vec![
            guard_config_source::data_source(),
            guard_keys::data_source(),
            guard_lint::data_source(),
        ],
        functions: functions::all(),
    }
}
