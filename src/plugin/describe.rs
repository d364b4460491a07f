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
            .map(|resource| {
                (resource.name.to_owned(), schema(&resource.schema, resource.migrations.len()))
            })
            .collect(),
        data_sources: data_sources
            .map(|source| (source.name.to_owned(), schema(&source.schema, 0)))
            .collect(),
        functions: functions(&provider.functions),
        capabilities: Some(proto::Capabilities { plan_destroy: true, schema_call_optional: true }),
    }
}

pub fn functions(functions: &[Function]) -> BTreeMap<String, proto::Function> {
    functions.iter().map(|offered| (offered.name.to_owned(), function(offered))).collect()
}

fn function(function: &Function) -> proto::Function {
    let parameters = function.parameters.iter().map(|parameter| proto::function::Parameter {
        name: parameter.name.to_owned(),
        type_json: type_json(&parameter.ty),
        allow_null: true,
        allow_unknown: true,
        description: parameter.description.to_owned(),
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
    let attributes = schema.attributes.iter().map(|attribute| proto::Attribute {
        name: attribute.name.to_owned(),
        type_json: type_json(&attribute.ty),
        description: attribute.description.to_owned(),
        required: attribute.role == Role::Required,
        optional: attribute.role == Role::Optional,
        computed: attribute.role == Role::Output,
        sensitive: attribute.is_hidden,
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
