//! The arguments of Terraform and OpenTofu, read as those programs read them. A flag taken for
//! another's value would have guard judge the wrong plan, so what is in doubt is refused.

use crate::base::words::{quoted, shell_word, visible};

/// The commands that apply no plan to the user's state.
const OTHER_COMMANDS: [&str; 25] = [
    "console",
    "env",
    "fmt",
    "force-unlock",
    "get",
    "graph",
    "help",
    "import",
    "init",
    "login",
    "logout",
    "metadata",
    "modules",
    "output",
    "providers",
    "push",
    "query",
    "refresh",
    "show",
    "state",
    "taint",
    "test",
    "untaint",
    "validate",
    "workspace",
];

#[derive(Clone, Debug, PartialEq)]
pub enum CommandLine {
    Planning(Planning),
    /// It plans nothing. This is the command, or nothing for the help and the version.
    Other(Option<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Planning {
    pub goal: Goal,
    pub chdir: Option<String>,
    /// In their order, with those of the environment first. `destroy` ends in `-destroy`.
    pub flags: Vec<Flag>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Plan,
    Apply,
    ApplySaved(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flag {
    pub name: String,
    pub value: Option<String>,
}

/// Where a flag counts, once a command is split into a plan and the apply of that plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It decides what the plan holds. So does any flag that guard does not know.
    Plan,
    Variable,
    /// It decides what the plan holds, and the apply needs it again.
    Both,
    /// It decides how either step prints, asks or locks.
    Manner,
    Apply,
    /// guard carries it out itself.
    Own,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    Unknown,
}

fn known(name: &str) -> (Role, Takes) {
    match name {
        "var" | "var-file" => (Role::Variable, Takes::Value),
        "target"
        | "target-file"
        | "exclude"
        | "exclude-file"
        | "replace"
        | "invoke"
        | "generate-config-out" => (Role::Plan, Takes::Value),
        "destroy" | "refresh" | "refresh-only" => (Role::Plan, Takes::Nothing),
        "state" | "parallelism" => (Role::Both, Takes::Value),
        "lock-timeout" | "deprecation" | "policies" | "json-into" => (Role::Manner, Takes::Value),
        "json"
        | "input"
        | "lock"
        | "no-color"
        | "compact-warnings"
        | "consolidate-warnings"
        | "consolidate-errors"
        | "concise"
        | "show-sensitive" => (Role::Manner, Takes::Nothing),
        "backup" | "state-out" => (Role::Apply, Takes::Value),
        "out" => (Role::Own, Takes::Value),
        "auto-approve" | "detailed-exitcode" => (Role::Own, Takes::Nothing),
        "h" | "help" | "v" | "version" => (Role::Own, Takes::Nothing),
        _ => (Role::Plan, Takes::Unknown),
    }
}

impl CommandLine {
    /// `words` follow the program's name. `variable` looks one of the environment up.
    pub fn read(
        words: &[String],
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let start = words.iter().position(|word| !word.starts_with('-'));
        let Some((global, [command, own @ ..])) = start.map(|start| words.split_at(start)) else {
            return Ok(Self::Other(None));
        };
        let mut goal = match command.as_str() {
            "plan" => Goal::Plan,
            "apply" | "destroy" => Goal::Apply,
            "version" => return Ok(Self::Other(None)),
            other if OTHER_COMMANDS.contains(&other) => {
                return Ok(Self::Other(Some(command.clone())));
            }
            other => return Err(format!("guard does not know the command {}", quoted(other))),
        };
        let chdir = match global {
            [] => None,
            [only] if only.len() > "-chdir=".len() && only.starts_with("-chdir=") => {
                only.split_once('=').map(|(_, folder)| folder.to_owned())
            }
            _ if global.iter().any(|word| asks_for_help(word)) => return Ok(Self::Other(None)),
            _ => return Err(format!("only one -chdir=FOLDER may stand before {command}")),
        };
        let mut all = Vec::new();
        for name in [format!("TF_CLI_ARGS_{command}"), "TF_CLI_ARGS".to_owned()] {
            let text = variable(&name).unwrap_or_default();
            all.extend(split(&text).map_err(|cause| format!("{name} {cause}"))?);
        }
        let from_environment = all.len();
        all.extend_from_slice(own);
        let (mut flags, operands) = flags_of(&all)?;
        // Neither CLI takes a word after the flags for a wish for help.
        let own_flags = all.get(from_environment..all.len() - operands.len()).unwrap_or_default();
        if own_flags.iter().any(|word| asks_for_help(word)) {
            return Ok(Self::Other(None));
        }
        match (command.as_str(), operands) {
            ("destroy", []) => flags.push(Flag { name: "destroy".to_owned(), value: None }),
            (_, []) => {}
            ("apply", [file]) if !file.is_empty() => goal = Goal::ApplySaved(file.clone()),
            _ => return Err(format!("{command} has more arguments than it takes")),
        }
        Ok(Self::Planning(Planning { goal, chdir, flags }))
    }
}

fn asks_for_help(word: &str) -> bool {
    ["-h", "-help", "--help", "-v", "-version", "--version"].contains(&word)
}

/// As in Go, the flags end at `--` or at the first other word.
fn flags_of(mut words: &[String]) -> Result<(Vec<Flag>, &[String]), String> {
    let mut flags = Vec::new();
    while let [word, rest @ ..] = words {
        let written = match word.strip_prefix("--").or_else(|| word.strip_prefix('-')) {
            Some("") if word == "--" => return Ok((flags, rest)),
            Some("") | None => break,
            Some(written) => written,
        };
        words = rest;
        let (name, mut value) = match written.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (written, None),
        };
        if name.is_empty() || name.starts_with('-') {
            return Err("a flag has no name, or more than two dashes".to_owned());
        }
        let (takes, next) =
            (known(name).1, rest.split_first().filter(|(next, _)| !next.starts_with('-')));
        match (&value, takes, next) {
            (Some(_), ..) | (_, Takes::Nothing, _) | (_, Takes::Unknown, None) => {}
            // If an unknown flag takes no value after all, the CLI refuses this one.
            (None, _, Some((next, rest))) => (value, words) = (Some(next.clone()), rest),
            // Each CLI takes some flags out before it reads the others, even from a value's place.
            (None, Takes::Value, None) => {
                let name = visible(name);
                return Err(format!("the value of -{name} is in doubt. Write it as -{name}=VALUE"));
            }
        }
        flags.push(Flag { name: name.to_owned(), value });
    }
    Ok((flags, words))
}

/// The CLIs split a variable almost as a shell would, but `#` starts no comment, and a backslash
/// escapes any character outside single quotes. Where their releases differ, this fails.
fn split(text: &str) -> Result<Vec<String>, &'static str> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', None | Some('"')) => match letters.next() {
                Some('n' | 't') | None => {
                    return Err("has a backslash that belongs in single quotes");
                }
                Some(escaped) => word.get_or_insert_default().push(escaped),
            },
            ('"' | '\'', None) => (quote, word) = (Some(letter), Some(word.unwrap_or_default())),
            _ if quote == Some(letter) => quote = None,
            (' ' | '\t' | '\r' | '\n', None) => words.extend(word.take()),
            (';' | '&' | '|' | '<' | '>' | '(' | ')' | '`', None) => {
                return Err("has one of ;&|<>()` outside quotes");
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    match quote {
        Some(_) => Err("has a quote that is not closed"),
        None if words.iter().any(String::is_empty) => Err("has an empty word"),
        None => Ok(words),
    }
}

impl Flag {
    pub fn role(&self) -> Role {
        known(&self.name).0
    }

    /// One word, which no neighbour can change the meaning of.
    pub fn word(&self) -> String {
        self.value.iter().fold(format!("-{}", self.name), |flag, value| format!("{flag}={value}"))
    }

    /// The file that the CLI reads for it.
    pub fn file(&self) -> Option<&str> {
        self.value.as_deref().filter(|_| self.name.ends_with("-file") || self.name == "state")
    }
}

impl Planning {
    /// The last one counts.
    pub fn get(&self, name: &str) -> Option<&Flag> {
        self.flags.iter().rfind(|flag| flag.name == name)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    /// Nothing if it is not given, or has a value that Go takes for no boolean.
    pub fn switch(&self, name: &str) -> Option<bool> {
        match self.get(name)?.value.as_deref() {
            None | Some("1" | "t" | "T" | "true" | "True" | "TRUE") => Some(true),
            Some("0" | "f" | "F" | "false" | "False" | "FALSE") => Some(false),
            Some(_) => None,
        }
    }

    pub fn with_roles<'a>(&'a self, roles: &'a [Role]) -> impl Iterator<Item = &'a Flag> {
        self.flags.iter().filter(|flag| roles.contains(&flag.role()))
    }

    /// The flags that decide what the plan holds.
    pub fn deciding(&self) -> impl Iterator<Item = &Flag> {
        self.with_roles(&[Role::Plan, Role::Variable, Role::Both])
    }

    pub fn is_targeted(&self) -> bool {
        self.flags
            .iter()
            .any(|flag| flag.name.starts_with("target") || flag.name.starts_with("exclude"))
    }

    /// Whether it only refreshes the state or invokes an action, and so changes no object.
    pub fn changes_no_object(&self) -> bool {
        self.is_on("refresh-only") || self.get("invoke").is_some()
    }

    /// A shell command for the same plan. It may be shown anywhere, so a `-var` loses its value.
    pub fn shown(&self, program: &str) -> String {
        let word =
            |word: String| shlex::try_quote(&visible(&word)).unwrap_or_default().into_owned();
        let flag = |flag: &Flag| match (flag.name.as_str(), flag.value.as_deref()) {
            ("var", Some(pair)) => {
                format!("-var {}", unset_variable(pair.split('=').next().unwrap_or(pair)))
            }
            (_, None) => word(flag.word()),
            (name, Some(value)) => format!("-{}={}", word(name.to_owned()), word(value.to_owned())),
        };
        let chdir = self.chdir.iter().map(|folder| format!("-chdir={}", word(folder.clone())));
        let start = [shell_word(program)].into_iter().chain(chdir).chain(["plan".to_owned()]);
        Vec::from_iter(start.chain(self.deciding().map(flag))).join(" ")
    }
}

/// `name="${TF_VAR_name?}"`, at which the shell stops unless its reader has set that.
pub fn unset_variable(name: &str) -> String {
    let stand_in = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    format!("{}=\"${{TF_VAR_{stand_in}?}}\"", shell_word(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_with(line: &str, environment: &[(&str, &str)]) -> Result<CommandLine, String> {
        let words = Vec::from_iter(line.split_whitespace().map(str::to_owned));
        let variable = |name: &str| {
            environment.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        };
        CommandLine::read(&words, variable)
    }

    fn planning(line: &str) -> Planning {
        match read_with(line, &[]) {
            Ok(CommandLine::Planning(planning)) => planning,
            other => panic!("{line}: {other:?}"),
        }
    }

    #[test]
    fn a_value_is_not_taken_for_a_saved_plan() {
        for line in
            ["apply -backup x", "apply --state-out x", "apply -new-flag x", "apply -var a=b --"]
        {
            assert_eq!(planning(line).goal, Goal::Apply, "{line}");
        }
        for line in ["apply x", "apply -backup=b x", "apply -auto-approve x", "apply -- x"] {
            assert_eq!(planning(line).goal, Goal::ApplySaved("x".to_owned()), "{line}");
        }
    }

    #[test]
    fn what_is_in_doubt_is_refused() {
        let lines = [
            "apply -backup -no-color x",
            "apply -var -h",
            "plan x",
            "apply x -h",
            "run apply",
            "-x plan",
        ];
        for line in lines {
            assert!(read_with(line, &[]).is_err(), "{line}");
        }
        for text in ["-var a=b; -destroy", "-var 'a", "-backup '' x", r#"-var "a=\n""#] {
            assert!(read_with("apply", &[("TF_CLI_ARGS", text)]).is_err(), "{text}");
        }
    }

    #[test]
    fn the_last_value_of_a_switch_counts() {
        assert!(planning("apply -refresh-only=false --refresh-only").changes_no_object());
        assert!(!planning("apply -refresh-only -refresh-only=F").changes_no_object());
        assert!(planning("destroy -destroy=false").is_on("destroy"));
    }

    #[test]
    fn the_environment_comes_first_and_a_shown_command_holds_no_value() {
        let environment = [
            ("TF_CLI_ARGS", r##"-target=a.b[\"#c\"]"##),
            ("TF_CLI_ARGS_destroy", "-var 'key=a secret'"),
            ("TF_CLI_ARGS_apply", "-refresh-only"),
        ];
        let line = "-chdir=prod destroy --var-file f -auto-approve";
        let Ok(CommandLine::Planning(planning)) = read_with(line, &environment) else { panic!() };
        assert_eq!(
            planning.shown("tofu"),
            r##"tofu -chdir=prod plan -var key="${TF_VAR_key?}" -target='a.b["#c"]' -var-file=f -destroy"##
        );
    }
}
