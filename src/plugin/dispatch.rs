//! Each protocol call as a plain function: decode, call the provider, encode.

use std::sync::{PoisonError, RwLock};

use super::proto::{self, Encoded};
use super::{
    DataSource, Diagnostic, Object, PRIVATE, Provider, Resource, Schema, Type, Value, json, msgpack,
};

type Result<T> = std::result::Result<T, Diagnostic>;

pub struct Dispatcher<S> {
    pub provider: Provider<S>,
    /// Nothing until configured, which a process that only validates never is.
    settings: RwLock<Option<S>>,
}

impl<S: Clone + Default> Dispatcher<S> {
    pub fn new(provider: Provider<S>) -> Self {
        Self { provider, settings: RwLock::default() }
    }

    pub fn validate_provider(
        &self,
        request: proto::ValidateProviderRequest,
    ) -> Result<proto::ValidateProviderResponse> {
        self.read_settings(request.config).map(|_| Default::default())
    }

    pub fn configure(
        &self,
        request: proto::ConfigureRequest,
    ) -> Result<proto::DiagnosticsResponse> {
        let settings = self.read_settings(request.config)?;
        *self.settings.write().unwrap_or_else(PoisonError::into_inner) = Some(settings);
        Ok(Default::default())
    }

    pub fn validate_resource(
        &self,
        request: proto::ConfigRequest,
    ) -> Result<proto::DiagnosticsResponse> {
        let resource = self.resource(&request.type_name)?;
        let config = decode_block(request.config, &resource.schema)?.unwrap_or_default();
        (resource.validate)(&config)?;
        // A configured process is asked again, in the middle of the plan.
        if self.settings.read().unwrap_or_else(PoisonError::into_inner).is_some() {
            return Ok(Default::default());
        }
        let diagnostics = (self.provider.before_planning)(resource.name);
        Ok(proto::DiagnosticsResponse {
            diagnostics: diagnostics.into_iter().map(Into::into).collect(),
        })
    }

    pub fn upgrade(&self, request: proto::UpgradeRequest) -> Result<proto::StateResponse> {
        let resource = self.resource(&request.type_name)?;
        let version = usize::try_from(request.version).unwrap_or(usize::MAX);
        let Some(migrations) = resource.migrations.get(version..) else {
            return Err(Diagnostic::error(
                format!("The state of {} comes from a newer release", resource.name),
                format!(
                    "It has schema version {}, and this release reads up to {}. Nothing was \
                     changed. Upgrade the provider.",
                    request.version,
                    resource.migrations.len()
                ),
            ));
        };
        let ty = resource.schema.ty();
        let open = || {
            let stored = String::from_utf8(request.stored.unwrap_or_default().json)?;
            let current = migrations.iter().try_fold(stored, |json, step| step(&json))?;
            json::decode(current.as_bytes(), &ty)
        };
        let state = open().map_err(|error| {
            Diagnostic::error(
                format!("Cannot read the state of {}", resource.name),
                format!(
                    "{error:#}. Nothing was changed. If a newer release wrote this state, \
                     upgrade the provider; otherwise restore the state from a backup."
                ),
            )
        })?;
        Ok(proto::StateResponse { state: encode(state, &ty)?, ..Default::default() })
    }

    pub fn read_resource(&self, request: proto::ReadRequest) -> Result<proto::StateResponse> {
        let resource = self.resource(&request.type_name)?;
        let ty = resource.schema.ty();
        let state = match (decode(request.state, &ty)?, (resource.refresh)()) {
            (Value::Object(mut state), Some(outputs)) => {
                state.0.extend(outputs.0);
                Value::Object(state)
            }
            _ => Value::Null(ty.clone()),
        };
        Ok(proto::StateResponse {
            state: encode(state, &ty)?,
            private: request.private,
            diagnostics: vec![],
        })
    }

    pub fn plan(&self, request: proto::PlanRequest) -> Result<proto::PlanResponse> {
        let resource = self.resource(&request.type_name)?;
        let (schema, settings) = (&resource.schema, self.settings());
        let mut prior = decode_block(request.prior, schema)?;
        if let Some(prior) = prior.as_mut().filter(|_| !request.private.is_empty()) {
            let private = String::from_utf8_lossy(&request.private);
            prior.0.insert(PRIVATE.to_owned(), Value::String(private.into_owned()));
        }
        let mut private = None;
        let (planned, diagnostics) = match (decode_block(request.config, schema)?, prior) {
            (Some(config), prior) => {
                let mut result = (resource.plan)(&settings, prior.as_ref(), &config)?;
                private = result.outputs.0.remove(PRIVATE).and_then(|text| text.to_text());
                (schema.complete(config, result.outputs), result.diagnostics)
            }
            (None, Some(prior)) => {
                (Value::Null(schema.ty()), (resource.plan_removal)(&settings, &prior)?)
            }
            (None, None) => (Value::Null(schema.ty()), vec![]),
        };
        Ok(proto::PlanResponse {
            planned: encode(planned, &schema.ty())?,
            private: private.unwrap_or_default().into_bytes(),
            diagnostics: diagnostics.into_iter().map(Into::into).collect(),
        })
    }

    pub fn import(&self, request: proto::ImportRequest) -> Result<proto::ImportResponse> {
        Err(Diagnostic::error(
            format!("{} cannot be imported", self.resource(&request.type_name)?.name),
            "It stands for no remote object. Declare it and apply.",
        ))
    }

    pub fn validate_data_source(
        &self,
        request: proto::ConfigRequest,
    ) -> Result<proto::DiagnosticsResponse> {
        let source = self.data_source(&request.type_name)?;
        let config = decode_block(request.config, &source.schema)?.unwrap_or_default();
        (source.validate)(&config).map(|()| Default::default())
    }

    pub fn read_data_source(&self, request: proto::ConfigRequest) -> Result<proto::StateResponse> {
        let source = self.data_source(&request.type_name)?;
        let config = decode_block(request.config, &source.schema)?.unwrap_or_default();
        let result = (source.read)(&self.settings(), &config)?;
        Ok(proto::StateResponse {
            state: encode(source.schema.complete(config, result.outputs), &source.schema.ty())?,
            diagnostics: result.diagnostics.into_iter().map(Into::into).collect(),
            ..Default::default()
        })
    }

    pub fn call(&self, request: proto::CallRequest) -> Result<proto::CallResponse> {
        let mut functions = self.provider.functions.iter();
        let function = functions
            .find(|function| {
                function.name == request.name
                    && function.parameters.len() == request.arguments.len()
            })
            .ok_or_else(|| not_offered(&request.name))?;
        let arguments = request.arguments.into_iter().zip(&function.parameters);
        let arguments: Vec<Value> = arguments
            .map(|(argument, parameter)| decode(Some(argument), &parameter.ty))
            .collect::<Result<_>>()?;
        Ok(match (function.call)(&arguments) {
            Ok(value) => {
                proto::CallResponse { result: encode(value, &function.returns)?, error: None }
            }
            Err(error) => proto::CallResponse {
                result: None,
                error: Some(proto::call_response::Error {
                    text: error.text,
                    argument: Some(error.position as i64),
                }),
            },
        })
    }

    fn read_settings(&self, config: Option<Encoded>) -> Result<S> {
        (self.provider.configure)(&decode_block(config, &self.provider.schema)?.unwrap_or_default())
    }

    fn settings(&self) -> S {
        self.settings.read().unwrap_or_else(PoisonError::into_inner).clone().unwrap_or_default()
    }

    fn resource(&self, name: &str) -> Result<&Resource<S>> {
        let mut all = self.provider.resources.iter();
        all.find(|offered| offered.name == name).ok_or_else(|| not_offered(name))
    }

    fn data_source(&self, name: &str) -> Result<&DataSource<S>> {
        let mut all = self.provider.data_sources.iter();
        all.find(|offered| offered.name == name).ok_or_else(|| not_offered(name))
    }
}

fn not_offered(name: &str) -> Diagnostic {
    Diagnostic::error(format!("This provider has no {name:?}"), "A newer release may have it.")
}

fn decode(encoded: Option<Encoded>, ty: &Type) -> Result<Value> {
    let Encoded { msgpack, json } = encoded.unwrap_or_default();
    match (msgpack.is_empty(), json.is_empty()) {
        (false, _) => msgpack::decode(&msgpack, ty),
        (true, false) => json::decode(&json, ty),
        (true, true) => Ok(Value::Null(ty.clone())),
    }
    .map_err(|error| Diagnostic::error("Cannot read a value", format!("{error:#}.")))
}

fn decode_block(encoded: Option<Encoded>, schema: &Schema) -> Result<Option<Object>> {
    match decode(encoded, &schema.ty())? {
        Value::Object(object) => Ok(Some(object)),
        Value::Null(_) => Ok(None),
        _ => Err(Diagnostic::error("Cannot read a value", "A whole block is unknown.")),
    }
}

fn encode(value: Value, ty: &Type) -> Result<Option<Encoded>> {
    match msgpack::encode(value, ty) {
        Ok(msgpack) => Ok(Some(Encoded { msgpack, json: vec![] })),
        Err(error) => Err(Diagnostic::error("Cannot write a value", format!("{error:#}."))),
    }
}
