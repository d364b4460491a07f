mod approve;
mod bad_input;
#[cfg(unix)]
mod causes;
mod check;
mod check_input;
mod demo;
mod diff;
mod estate;
mod examples;
mod fleet;
mod functions;
#[cfg(unix)]
mod guides;
mod install;
mod instances;
mod keeping;
mod keys;
mod lint;
#[cfg(unix)]
mod look_ahead;
mod migrate;
mod oldest;
mod plan_guard;
mod protect;
mod protocol;
mod registry;
mod removal;
#[cfg(unix)]
mod run;
mod shifts;
pub mod state;
#[cfg(unix)]
mod state_mv;
mod upgrade;
mod ways_out;
