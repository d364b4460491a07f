//! Plugin protocol 6. Knows no guard: it serves whatever [`Provider`] it is given.

mod definition;
mod describe;
mod diagnostic;
mod dispatch;
mod grpc;
pub mod json;
mod listener;
mod logging;
pub mod msgpack;
mod server;
mod signals;
mod tls;
mod types;
mod value;

pub use definition::{
    ArgumentError, Attribute, DataSource, Evaluation, Function, PRIVATE, Parameter, Provider,
    Resource, Schema,
};
pub use diagnostic::Diagnostic;
pub use server::{serve, started_by_cli};
pub use types::Type;
pub use value::{Number, Object, Value};

mod proto {
    tonic::include_proto!("tfplugin6");
    pub mod controller {
        tonic::include_proto!("plugin");
    }
}
