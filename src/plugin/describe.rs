//! A provider's definition as the protocol's schema messages.

use std::collections::BTreeMap;

use super::definition::Role;
use super::{Function, Provider, Schema, Type, proto};

const MARKDOWN: i32 = proto::TextFormat::Markdown as i32;

pub fn provider<S>(provider: &Provider<S>) -> proto::SchemaResponse {
    let resources = provider.resources.iter();
    let data_sources = provider.data_sources.iter();
    proto::SchemaResponse {
        provider: Some(schema(&provider.schema, 0)),
        resources: resources
            .map(|it| (it.name.to_owned(), schema(&it.schema, it.migrations.len())))
            .collect(),
        data_sources: data_sources.map(|it| (it.name.to_owned(), schema(&it.schema, 0))).collect(),
        functions: functions(&provider.functions),
        capabilities: Some(proto::Capabilities { plan_destroy: true, schema_call_optional: true }),
    }
}

pub fn functions(functions: &[Function]) -> BTreeMap<String, proto::Function> {
    functions.iter().map(|it| (it.name.to_owned(), function(it))).collect()
}

fn function(function: &Function) -> proto::Function {
    let parameters = function.parameters.iter().map(|it| proto::function::Parameter {
        name: it.name.to_owned(),
        type_json: type_json(&it.ty),
        allow_null: true,
        allow_unknown: true,
        description: it.description.to_owned(),
        description_format: MARKDOWN,
    });
    proto::Function {
        parameters: parameters.collect(),
        returns: Some(proto::function::Returns { type_json: type_json(&function.returns) }),
        summary: function.summary.to_owned(),
        description: function.description.to_owned(),
        description_format: MARKDOWN,
    }
}

fn schema(schema: &Schema, version: usize) -> proto::Schema {
    let attributes = schema.attributes.iter().map(|it| proto::Attribute {
        name: it.name.to_owned(),
        type_json: type_json(&it.ty),
        description: it.description.to_owned(),
        required: it.role == Role::Required,
        optional: it.role == Role::Optional,
        computed: it.role == Role::Output,
        description_format: MARKDOWN,
    });
    proto::Schema {
        version: version as i64,
        block: Some(proto::Block {
            attributes: attributes.collect(),
            description: schema.description.to_owned(),
            description_format: MARKDOWN,
        }),
    }
}

fn type_json(ty: &Type) -> Vec<u8> {
    ty.to_json().to_string().into_bytes()
}
