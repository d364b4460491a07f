//! Random modules of `terraform_data`, and random edits to them.

use fastrand::Rng;

use crate::support::Workspace;

/// One call of a module that keeps an object for each name.
#[derive(Clone, Debug)]
pub struct Team {
    /// Keeps its names and folders apart from the other teams'.
    pub number: usize,
    pub call: &'static str,
    pub block: &'static str,
    pub names: Vec<&'static str>,
    pub is_keyed: bool,
    /// Each name gets an instance of a further module, and not of a resource.
    pub is_nested: bool,
    pub has_dependent: bool,
    pub replaces: bool,
}

impl Team {
    pub fn random(number: usize, rng: &mut Rng) -> Self {
        let mut names = vec!["alice", "bob", "carol", "dave"];
        rng.shuffle(&mut names);
        names.truncate(rng.usize(2..=4));
        let [is_keyed, is_nested, has_dependent, replaces] = [(); 4].map(|()| rng.bool());
        Self {
            number,
            call: "team",
            block: "member",
            names,
            is_keyed,
            is_nested,
            has_dependent,
            replaces,
        }
    }

    pub fn edited(&self, rng: &mut Rng) -> Self {
        let (mut team, length) = (self.clone(), self.names.len());
        let is_new = |name: &&str| !self.names.contains(name);
        let newcomer = ["zoe", "yann", "xena", "walt"].into_iter().find(is_new).unwrap();
        match rng.u8(..8) {
            0 if length > 1 => drop(team.names.remove(rng.usize(..length))),
            1 => team.names.insert(rng.usize(..=length), newcomer),
            0 | 2 => team.names.push(newcomer),
            3 => team.names.rotate_left(1),
            4 | 5 => team.is_keyed = !team.is_keyed,
            6 => team.block = if self.block == "member" { "person" } else { "member" },
            _ => team.call = if self.call == "team" { "crew" } else { "team" },
        }
        team
    }

    fn module(&self) -> String {
        let Self { block, number, .. } = self;
        let (repeat, name, key) = if self.is_keyed {
            ("for_each = toset(var.names)", "each.key", "each.key")
        } else {
            ("count = length(var.names)", "var.names[count.index]", "count.index")
        };
        let (member, id) = if self.is_nested {
            (
                format!("module \"{block}\" {{\nsource = \"./one\"\n{repeat}\nname = {name}\n}}\n"),
                format!("module.{block}[{key}].id"),
            )
        } else {
            (self.resource(block, repeat, name), format!("terraform_data.{block}[{key}].id"))
        };
        let dependent = format!(
            "resource \"terraform_data\" \"key\" {{\n{repeat}\ninput = \"{number} ${{{id}}}\"\n}}\n"
        );
        format!(
            "variable \"names\" {{}}\n{member}{}",
            if self.has_dependent { &dependent } else { "" }
        )
    }

    fn resource(&self, label: &str, repeat: &str, name: &str) -> String {
        let argument = if self.replaces { "triggers_replace" } else { "input" };
        format!(
            "resource \"terraform_data\" \"{label}\" {{\n{repeat}\n{argument} = {{ name = {name} }}\n}}\n"
        )
    }

    pub fn write(&self, workspace: &Workspace) {
        let Self { number, call, .. } = self;
        let names: Vec<String> =
            self.names.iter().map(|name| format!("{name}-of-{number}x")).collect();
        let call = format!(
            "module \"{call}{number}\" {{\nsource = \"./team{number}\"\nnames = {names:?}\n}}\n"
        );
        let one = self.resource("this", "", "var.name")
            + "variable \"name\" {}\noutput \"id\" { value = terraform_data.this.id }\n";
        workspace
            .write(&format!("team{number}.tf"), call)
            .write(&format!("team{number}/main.tf"), self.module())
            .write(&format!("team{number}/one/main.tf"), one);
    }
}
