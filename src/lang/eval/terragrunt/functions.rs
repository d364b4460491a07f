//! Terragrunt's own functions. Any other, such as `run_cmd`, gives a symbol.

use std::path::{Path, PathBuf};

use super::reader::Reader;
use super::settings::merged;
use crate::base::paths::{normalized, way};
use crate::base::words::{quoted, shown};
use crate::knowledge::secrecy;
use crate::lang::eval::evaluator::Extension;
use crate::lang::eval::{Error, Evaluator, Symbol, Type, Value, environment, inputs};
use crate::lang::load::meets;

impl Extension for Reader<'_> {
    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value, Error>> {
        if let Some(value) = of_values_alone(name, arguments) {
            return Some(Ok(value));
        }
        let first = match arguments.first() {
            Some(first) => Some(first.as_str()?),
            None => None,
        };
        let fallback = |cause: String| arguments.get(1).cloned().ok_or(Error::Invalid(cause));
        let parent = || {
            self.parents
                .iter()
                .find(|(label, _)| first.is_none_or(|wanted| wanted == label))
                .map_or(&self.folder, |(_, folder)| folder)
        };
        let path = match name {
            "get_terragrunt_dir" => self.folder.clone(),
            "get_original_terragrunt_dir" => self.unit.clone(),
            "get_parent_terragrunt_dir" => parent().clone(),
            "path_relative_to_include" => way(parent(), &self.folder),
            "path_relative_from_include" => way(&self.folder, parent()),
            "get_repo_root" => self.top()?,
            "get_path_from_repo_root" => way(&self.top()?, &self.folder),
            "get_path_to_repo_root" => way(&self.folder, &self.top()?),
            "find_in_parent_folders" => {
                let wanted = first.unwrap_or(super::FILE);
                match self
                    .folder
                    .ancestors()
                    .skip(1)
                    .map(|above| above.join(wanted))
                    .find(|path| self.exists(path))
                {
                    Some(path) => path,
                    None => {
                        return Some(fallback(format!("no folder above holds {}", quoted(wanted))));
                    }
                }
            }
            "read_terragrunt_config" => {
                let mut path = normalized(&self.folder.join(first?));
                if self.files.list(&path).is_ok() {
                    path.push(super::FILE);
                }
                // It may be kept out of git, or made by a run. A broken one must not pass like that.
                let file = match self.file(&path) {
                    Ok(file) if file.is_json() => return None,
                    Ok(file) => file,
                    Err(failure) => return Some(fallback(failure.cause)),
                };
                let mut reader = self.clone();
                (reader.folder, reader.parents) = (path.parent()?.to_owned(), Vec::new());
                return Some(match reader.settings_in(&file, &path) {
                    Ok(settings) => Ok(settings.as_value()),
                    Err(failure) => Err(Error::Limit(failure.to_string())),
                });
            }
            "read_tfvars_file" => {
                let file = match self.file(&normalized(&self.folder.join(first?))) {
                    Ok(file) => file,
                    Err(failure) => return Some(Err(Error::Invalid(failure.cause))),
                };
                return Some(match inputs::as_object(&file) {
                    Ok(values) => Evaluator::default().apply("jsonencode", &[values]),
                    Err(failure) => Err(Error::Limit(failure.to_string())),
                });
            }
            "mark_as_read" => {
                self.exists(&normalized(&self.folder.join(first?)));
                first?.into()
            }
            // It stays unknown, but is another unknown once the file changes.
            "sops_decrypt_file" => {
                let file = self.file(&normalized(&self.folder.join(first?))).ok()?;
                let digest = Evaluator::default().apply("sha256", &[Value::string(&file.text)]);
                return Some(digest.map(|digest| Symbol::derived(name, &[digest], Type::String)));
            }
            "get_env" => {
                let Ok(text) = std::env::var(first?) else {
                    let unset = environment::unknown(first?);
                    return Some(Ok(arguments.get(1).cloned().unwrap_or(unset)));
                };
                return (environment::is_under_review()
                    || secrecy::may_show_variable(first?, &text))
                .then_some(Ok(environment::screened(first?, Value::string(&text))));
            }
            _ => return None,
        };
        Some(Ok(Value::string(&shown(&path))))
    }
}

/// Those that read nothing. They answer as in a plain `terragrunt plan`.
fn of_values_alone(name: &str, arguments: &[Value]) -> Option<Value> {
    let commands = |names: &str| Value::tuple(names.split(' ').map(Value::string));
    Some(match (name, arguments) {
        ("get_platform", []) => Value::string(&std::env::consts::OS.replace("macos", "darwin")),
        ("get_terraform_command", []) => Value::string("plan"),
        ("get_terragrunt_source_cli_flag", []) => Value::string(""),
        ("get_terraform_commands_that_need_vars", []) => {
            commands("apply console destroy import plan push refresh")
        }
        ("get_terraform_commands_that_need_locking", []) => {
            commands("apply destroy import plan refresh taint untaint")
        }
        ("get_terraform_commands_that_need_input", []) => {
            commands("apply import init plan refresh")
        }
        ("get_terraform_commands_that_need_parallelism", []) => commands("apply plan destroy"),
        ("constraint_check", [version, constraint]) => {
            meets(version.as_str()?, constraint.as_str()?).into()
        }
        ("deep_merge", maps) => (maps.iter().filter(|map| !map.is_null()))
            .fold(Value::object([]), |all, map| merged(&all, map, usize::MAX)),
        _ => return None,
    })
}

impl Reader<'_> {
    /// It is read, so that a change to it counts as one to the unit.
    fn exists(&self, path: &Path) -> bool {
        self.files.read(path).is_ok() || self.files.list(path).is_ok()
    }

    /// What lies above the repository is refused. A listing would cost as much as the folder has units.
    fn top(&self) -> Option<PathBuf> {
        self.unit
            .ancestors()
            .take_while(|above| {
                self.files
                    .read(above)
                    .is_err_and(|error| error.kind() != std::io::ErrorKind::PermissionDenied)
            })
            .last()
            .map(Path::to_owned)
    }
}
