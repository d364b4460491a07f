mod bad_input;
mod check;
mod demo;
mod examples;
mod fleet;
mod functions;
#[cfg(unix)]
mod guides;
mod install;
mod keys;
mod lint;
mod oldest;
mod protect;
mod protocol;
mod removal;
mod shifts;
mod state;
mod ways_out;
