//! A guarded block of `terraform_data`, in the shapes that tests edit it into.

use crate::support::Workspace;

pub const THREE: &str = r#"["alice", "bob", "carol"]"#;

#[derive(Clone, Copy)]
pub struct Fleet<'a> {
    pub block: &'a str,
    /// A list under `count`, or any `for_each` value.
    pub items: &'a str,
    pub keyed: bool,
    /// Whether a new name updates an object, as for an IAM user, or replaces it, as for a bucket.
    pub in_place: bool,
    /// More arguments for the guard.
    pub guard: &'a str,
}

pub const FLEET: Fleet<'static> =
    Fleet { block: "b", items: THREE, keyed: false, in_place: false, guard: "" };

impl<'a> Fleet<'a> {
    pub fn of(self, items: &'a str) -> Self {
        Self { items, ..self }
    }

    pub fn keyed_by(self, items: &'a str) -> Self {
        Self { items, keyed: true, ..self }
    }

    pub fn with(self, guard: &'a str) -> Self {
        Self { guard, ..self }
    }

    pub fn resource(self) -> String {
        let Self { block, items, .. } = self;
        let (repeat, name) = if self.keyed {
            (format!("for_each = {items}"), "each.value".to_owned())
        } else {
            (format!("count = length({items})"), format!("{items}[count.index]"))
        };
        let trigger = if self.in_place { "null" } else { &name };
        format!(
            "resource \"terraform_data\" \"{block}\" {{\n{repeat}\ninput = {name}\ntriggers_replace = {trigger}\n}}\n"
        )
    }

    pub fn hcl(self) -> String {
        let Self { block, guard, .. } = self;
        self.resource()
            + &format!(
                r#"resource "guard_instances" "g" {{
                     address = "terraform_data.{block}"
                     ids     = {{ for k, v in terraform_data.{block} : k => v.id }}
                     names   = {{ for k, v in terraform_data.{block} : k => v.input }}
                     {guard}
                   }}
                "#
            )
    }

    pub fn applied(self) -> Workspace {
        Workspace::new().start(self.hcl())
    }

    pub fn written_to(self, workspace: &Workspace) -> &Workspace {
        workspace.write("main.tf", self.hcl())
    }
}

pub fn moved(from: &str, to: &str) -> String {
    format!("moved {{\nfrom = {from}\nto = {to}\n}}\n")
}
