//! One file per resource, data source and function: decode, call the core, report.

mod code;
mod functions;
mod guard_instances;
mod guard_instances_input;
mod guard_keys;
mod guard_lint;
mod guard_plan;
mod key_input;
mod retired;
mod settings;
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
            guard_instances::resource(),
            guard_keys::resource(),
            guard_lint::resource(),
            guard_plan::resource(),
            retired::guard_config(),
            retired::guard_watch(),
        ],
        data_sources: vec![
            guard_keys::data_source(),
            guard_lint::data_source(),
            retired::data_source(),
        ],
        functions: functions::all(),
    }
}
