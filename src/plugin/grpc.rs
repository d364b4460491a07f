//! The gRPC services. Provider code runs off the reactor, and its panic becomes a diagnostic.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::watch;
use tonic::{Request, Response, Status};

use super::dispatch::Dispatcher;
use super::proto::controller::grpc_controller_server::GrpcController;
use super::proto::{self, controller, provider_server};
use super::{Diagnostic, describe};

type Reply<T> = Result<Response<T>, Status>;

pub struct ProviderService<S>(pub Arc<Dispatcher<S>>);

impl<S: Send + Sync + 'static> ProviderService<S> {
    async fn run<Q: Send + 'static, R: From<Diagnostic> + Send + 'static>(
        &self,
        call: &'static str,
        request: Request<Q>,
        handle: fn(&Dispatcher<S>, Q) -> Result<R, Diagnostic>,
    ) -> Reply<R> {
        let (dispatcher, started) = (Arc::clone(&self.0), Instant::now());
        let task = tokio::task::spawn_blocking(move || handle(&dispatcher, request.into_inner()));
        let result = task.await.unwrap_or_else(|panic| {
            tracing::error!(%call, %panic, "the call panicked");
            Err(Diagnostic::error(
                "The provider hit a bug",
                format!("During {call}, {panic}. State was not changed. Please report this."),
            ))
        });
        tracing::debug!(%call, micros = started.elapsed().as_micros() as u64, "served");
        Ok(Response::new(result.unwrap_or_else(R::from)))
    }
}

#[tonic::async_trait]
impl<S: Clone + Default + Send + Sync + 'static> provider_server::Provider for ProviderService<S> {
    async fn get_provider_schema(&self, _: Request<proto::Empty>) -> Reply<proto::SchemaResponse> {
        Ok(Response::new(describe::provider(&self.0.provider)))
    }

    async fn get_functions(&self, _: Request<proto::Empty>) -> Reply<proto::FunctionsResponse> {
        let functions = describe::functions(&self.0.provider.functions);
        Ok(Response::new(proto::FunctionsResponse { functions }))
    }

    async fn validate_provider_config(
        &self,
        request: Request<proto::ValidateProviderRequest>,
    ) -> Reply<proto::ValidateProviderResponse> {
        self.run("ValidateProviderConfig", request, Dispatcher::validate_provider).await
    }

    async fn configure_provider(
        &self,
        request: Request<proto::ConfigureRequest>,
    ) -> Reply<proto::DiagnosticsResponse> {
        self.run("ConfigureProvider", request, Dispatcher::configure).await
    }

    async fn validate_resource_config(
        &self,
        request: Request<proto::ConfigRequest>,
    ) -> Reply<proto::DiagnosticsResponse> {
        self.run("ValidateResourceConfig", request, Dispatcher::validate_resource).await
    }

    async fn upgrade_resource_state(
        &self,
        request: Request<proto::UpgradeRequest>,
    ) -> Reply<proto::StateResponse> {
        self.run("UpgradeResourceState", request, Dispatcher::upgrade).await
    }

    async fn read_resource(
        &self,
        request: Request<proto::ReadRequest>,
    ) -> Reply<proto::StateResponse> {
        self.run("ReadResource", request, Dispatcher::read_resource).await
    }

    async fn plan_resource_change(
        &self,
        request: Request<proto::PlanRequest>,
    ) -> Reply<proto::PlanResponse> {
        self.run("PlanResourceChange", request, Dispatcher::plan).await
    }

    /// The CLI plans again with final values just before this, so nothing is left to work out.
    async fn apply_resource_change(
        &self,
        request: Request<proto::ApplyRequest>,
    ) -> Reply<proto::ApplyResponse> {
        let proto::ApplyRequest { planned, private } = request.into_inner();
        Ok(Response::new(proto::ApplyResponse { state: planned, private }))
    }

    async fn import_resource_state(
        &self,
        request: Request<proto::ImportRequest>,
    ) -> Reply<proto::ImportResponse> {
        self.run("ImportResourceState", request, Dispatcher::import).await
    }

    async fn validate_data_resource_config(
        &self,
        request: Request<proto::ConfigRequest>,
    ) -> Reply<proto::DiagnosticsResponse> {
        self.run("ValidateDataResourceConfig", request, Dispatcher::validate_data_source).await
    }

    async fn read_data_source(
        &self,
        request: Request<proto::ConfigRequest>,
    ) -> Reply<proto::StateResponse> {
        self.run("ReadDataSource", request, Dispatcher::read_data_source).await
    }

    async fn call_function(
        &self,
        request: Request<proto::CallRequest>,
    ) -> Reply<proto::CallResponse> {
        self.run("CallFunction", request, Dispatcher::call).await
    }

    /// It never comes during validation, the only long call, and the CLI makes calls afterwards.
    async fn stop_provider(&self, _: Request<proto::Empty>) -> Reply<proto::Empty> {
        Ok(Response::new(proto::Empty {}))
    }
}

macro_rules! carries_diagnostics {
    ($($response:ident),+) => {$(
        impl From<Diagnostic> for proto::$response {
            fn from(diagnostic: Diagnostic) -> Self {
                let mut response = Self::default();
                response.diagnostics.push(diagnostic.into());
                response
            }
        }
    )+};
}

carries_diagnostics!(
    ValidateProviderResponse,
    DiagnosticsResponse,
    StateResponse,
    PlanResponse,
    ImportResponse
);

impl From<Diagnostic> for proto::CallResponse {
    fn from(diagnostic: Diagnostic) -> Self {
        let text = format!("{}: {}", diagnostic.summary, diagnostic.detail);
        Self { result: None, error: Some(proto::call_response::Error { text, argument: None }) }
    }
}

/// Set to true when the process should exit.
pub struct ControllerService(pub watch::Sender<bool>);

#[tonic::async_trait]
impl GrpcController for ControllerService {
    async fn shutdown(&self, _: Request<controller::Empty>) -> Reply<controller::Empty> {
        self.0.send_replace(true);
        Ok(Response::new(controller::Empty {}))
    }
}

#[cfg(test)]
mod tests {
    use provider_server::Provider as _;

    use super::*;
    use crate::plugin::{Attribute, Object, Provider, Resource, Schema, Type, Value, msgpack};

    fn schema() -> Schema {
        Schema { description: "", attributes: vec![Attribute::optional("third", Type::Number, "")] }
    }

    fn service() -> ProviderService<()> {
        let resource = Resource {
            name: "thing",
            schema: schema(),
            migrations: &[
                |json| Ok(json.replace("first", "second")),
                |json| Ok(json.replace("second", "third")),
            ],
            validate: |_| panic!("on purpose"),
            refresh: || Some(Object::default()),
            plan: |_, _, _| unreachable!(),
            plan_removal: |_, _| unreachable!(),
        };
        ProviderService(Arc::new(Dispatcher::new(Provider {
            schema: schema(),
            configure: |_| Ok(()),
            before_planning: |_| Vec::new(),
            resources: vec![resource],
            data_sources: vec![],
            functions: vec![],
        })))
    }

    async fn upgrade(version: i64, json: &str) -> Result<Value, String> {
        let stored = Some(proto::upgrade_request::Stored { json: json.into() });
        let request = proto::UpgradeRequest { type_name: "thing".into(), version, stored };
        let response = service().upgrade_resource_state(Request::new(request)).await.unwrap();
        let proto::StateResponse { state, diagnostics, .. } = response.into_inner();
        let state = state.ok_or_else(|| diagnostics[0].summary.clone())?;
        Ok(msgpack::decode(&state.msgpack, &schema().ty()).unwrap())
    }

    #[tokio::test]
    async fn a_panic_becomes_a_diagnostic() {
        let request = proto::ConfigRequest { type_name: "thing".into(), config: None };
        let response = service().validate_resource_config(Request::new(request)).await.unwrap();
        assert!(response.get_ref().diagnostics[0].detail.contains("on purpose"));
    }

    #[tokio::test]
    async fn state_runs_through_the_migrations_after_its_version() {
        let digits = "123456789012345678901234567890.5";
        for (version, name) in [(0, "first"), (1, "second"), (2, "third")] {
            let state = upgrade(version, &format!(r#"{{"{name}":{digits}}}"#)).await.unwrap();
            assert_eq!(state.entries().unwrap()["third"].to_text().unwrap(), digits);
        }
    }

    #[tokio::test]
    async fn newer_or_damaged_state_is_refused() {
        assert!(upgrade(3, "{}").await.unwrap_err().contains("newer release"));
        for damaged in [r#"{"fourth":1}"#, r#"{"third":"x"}"#, "{", ""] {
            assert!(upgrade(2, damaged).await.unwrap_err().contains("Cannot read"));
        }
    }
}
