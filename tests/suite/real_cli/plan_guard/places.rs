//! The same module as a local one, a downloaded one, and one that another module calls.

use crate::support::Workspace;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Local,
    Git,
    Nested,
}

const PLACES: [Place; 3] = [Place::Local, Place::Git, Place::Nested];

/// One scenario's module in one place.
#[derive(Clone, Copy)]
pub struct Site {
    pub scenario: &'static str,
    pub place: Place,
}

pub fn sites(scenario: &'static str) -> [Site; 3] {
    PLACES.map(|place| Site { scenario, place })
}

/// One finding of this rule for each site.
pub fn each(rule: &str, sites: &[Site]) -> Vec<String> {
    sites.iter().map(|site| format!("{rule} {}", site.call())).collect()
}

/// A block with one object for each of the module's names.
pub fn counted(label: &str) -> String {
    block(label, "count = length(var.names)", "var.names[count.index]")
}

pub fn keyed(label: &str) -> String {
    block(label, "for_each = toset(var.names)", "each.key")
}

fn block(label: &str, repeat: &str, name: &str) -> String {
    format!(
        "resource \"terraform_data\" \"{label}\" {{\n{repeat}\n\
         triggers_replace = {{ name = \"${{local.site}}-${{{name}}}\" }}\n}}\n"
    )
}

impl Site {
    pub fn name(self) -> String {
        let place = match self.place {
            Place::Local => "local",
            Place::Git => "git",
            Place::Nested => "nested",
        };
        format!("{}_{place}", self.scenario)
    }

    pub fn call(self) -> String {
        format!("module.{}", self.name())
    }

    /// The address of something in the module.
    pub fn address(self, within: &str) -> String {
        let inner = if self.place == Place::Nested { ".module.inner" } else { "" };
        format!("{}{inner}.{within}", self.call())
    }

    pub fn write_module(self, workspace: &Workspace, code: &str) -> Self {
        let name = self.name();
        let folder = match self.place {
            Place::Local => name.clone(),
            Place::Git => format!("upstream/{name}"),
            Place::Nested => format!("{name}/inner"),
        };
        let head = format!("variable \"names\" {{}}\nlocals {{ site = {name:?} }}\n");
        workspace.write(&format!("{folder}/main.tf"), head + code);
        self
    }

    /// `suffix` renames the call of the module itself, which for a nested one is the inner call.
    pub fn write_call(self, workspace: &Workspace, names: &str, suffix: &str) -> Self {
        let name = self.name();
        let call = |label: &str, source: &str, names: &str| {
            format!("module \"{label}\" {{\nsource = {source:?}\nnames = {names}\n}}\n")
        };
        let (label, folder) = (format!("{name}{suffix}"), format!("./{name}"));
        let code = match self.place {
            Place::Local => call(&label, &folder, names),
            Place::Git => {
                let repository = workspace.path("upstream");
                call(&label, &format!("git::file://{}//{name}", repository.display()), names)
            }
            Place::Nested => {
                let inner = call(&format!("inner{suffix}"), "./inner", "var.names");
                workspace.write(&format!("{name}/main.tf"), inner + "variable \"names\" {}\n");
                call(&name, &folder, names)
            }
        };
        workspace.write(&format!("{name}.tf"), code);
        self
    }
}

/// Publishes the git modules as they are now, and installs every module again.
pub fn install(workspace: &Workspace) -> &Workspace {
    workspace.commit("upstream").run(&["init", "-upgrade", "-no-color"]).exits(0);
    workspace
}
