//! What a member of a JSON object means. JSON does not mark blocks, so its place must tell.

/// How Terraform reads the strings of a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Strings {
    Templates,
    Literal,
    /// A type or an address, written with no `${}` around it.
    Expressions,
}

/// The kind of body that a member is in.
#[derive(Clone, Copy, PartialEq)]
pub enum JsonPlace {
    File,
    /// Also a data source, an ephemeral resource or an action.
    Resource,
    Module,
    Variable,
    Output,
    Provider,
    Terraform,
    Check,
    Moved,
    Removed,
    Import,
    Lifecycle,
    ActionTrigger,
    Dynamic,
    Content,
    Provisioner,
    /// Only arguments, whose strings are templates.
    Arguments,
    /// Only arguments, whose strings are literal.
    Settings,
}

pub enum Meaning {
    Block { labels: usize, inside: JsonPlace },
    Argument(Strings),
}

pub fn meaning(place: JsonPlace, name: &str) -> Meaning {
    use JsonPlace::*;
    let block = |labels, inside| Meaning::Block { labels, inside };
    match (place, name) {
        (File, "resource" | "data" | "ephemeral" | "action") | (Check, "data") => {
            block(2, Resource)
        }
        (File, "module") => block(1, Module),
        (File, "variable") => block(1, Variable),
        (File, "output") => block(1, Output),
        (File, "provider") => block(1, Provider),
        (File, "check") => block(1, Check),
        (File, "terraform") => block(0, Terraform),
        (File, "moved") => block(0, Moved),
        (File, "removed") => block(0, Removed),
        (File, "import") => block(0, Import),
        (Resource | Module | Removed, "lifecycle") => block(0, Lifecycle),
        (Resource | Removed, "provisioner") => block(1, Provisioner),
        (Resource | Provider | Content | Provisioner, "dynamic") => block(1, Dynamic),
        (Dynamic, "content") | (Resource | Module, "_") => block(0, Content),
        (Lifecycle, "action_trigger") => block(0, ActionTrigger),
        (File, "locals")
        | (Resource | Removed | Provisioner, "connection")
        | (Lifecycle | Output, "precondition")
        | (Lifecycle, "postcondition")
        | (Variable, "validation")
        | (Check, "assert") => block(0, Arguments),
        (Terraform, "backend" | "provider_meta") => block(1, Settings),
        (Terraform, "cloud" | "required_providers") => block(0, Settings),

        (Variable | Output, "type")
        | (Resource | Module | Output, "depends_on")
        | (Resource | Import, "provider")
        | (Module, "providers")
        | (Lifecycle, "ignore_changes" | "replace_triggered_by")
        | (ActionTrigger, "events" | "actions")
        | (Provisioner, "when" | "on_failure")
        | (Dynamic, "iterator")
        | (Moved | Removed, "from")
        | (Moved | Import, "to") => Meaning::Argument(Strings::Expressions),
        (File | Variable | Terraform | Settings, _)
        | (Module, "source" | "version")
        | (Provider, "alias" | "version")
        | (Output, "description") => Meaning::Argument(Strings::Literal),
        _ => Meaning::Argument(Strings::Templates),
    }
}
