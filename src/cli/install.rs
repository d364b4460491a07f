//! `install`: copies this program into the local plugin mirror.

use std::collections::BTreeSet;
use std::env::{self, consts};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::source::Source;
use crate::base::address::Quoted;
use crate::fix::protect::providers::DEFAULT_SOURCE;
use crate::host::new_file;
use crate::host::terminal::print;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// `init` looks here in a root module, with no CLI configuration.
const ROOT_MIRROR: &str = "terraform.d/plugins";

/// Copy this program into the local plugin mirror, where `init` finds it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  terraform-provider-guard install
  terraform-provider-guard install --dir terraform.d/plugins
  terraform-provider-guard install --source example.com/acme/guard --dir ./plugins")]
pub struct Arguments {
    /// The source that required_providers will name
    #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_SOURCE, value_parser = Source::parse)]
    source: Source,
    /// The mirror to install into. Commit a root's terraform.d/plugins to serve every clone [default: ~/.terraform.d/plugins]
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// Overwrite a different build of the same version
    #[arg(long)]
    force: bool,
}

fn binary_in(mirror: &Path, host: &str, source: &Source) -> PathBuf {
    let Source { namespace, name, .. } = source;
    let file = format!("terraform-provider-{name}_v{VERSION}{}", consts::EXE_SUFFIX);
    mirror.join(PathBuf::from_iter([host, namespace, name, VERSION, &platform(), &file]))
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { source, dir, force } = arguments;
    let mirror = std::path::absolute(dir.clone().map_or_else(default_mirror, Ok)?)?;
    let program = env::current_exe().and_then(fs::read).context("cannot read this program")?;

    let mut report = String::new();
    let mut pending = Vec::new();
    let mut replaces = false;
    for target in source.hosts.iter().map(|host| binary_in(&mirror, host, source)) {
        match fs::read(&target) {
            Ok(existing) if existing == program => {
                report += &format!("Already installed: {}\n", target.display());
                continue;
            }
            Ok(_) if *force => replaces = true,
            Ok(_) => bail!(
                "a different build of {VERSION} is at {}\nLock files hold its hash, so it was \
                 left alone. Pass --force to overwrite it.",
                target.display()
            ),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => bail!("cannot read {}: {error}", target.display()),
        }
        pending.push(target);
    }
    for target in pending {
        write_program(&target, &program)
            .with_context(|| format!("cannot write {}", target.display()))?;
        report += &format!("Installed {}\n", target.display());
    }
    let is_default = default_mirror().is_ok_and(|default| default == mirror);
    let steps = match mirror.ancestors().nth(2) {
        Some(root) if mirror.ends_with(ROOT_MIRROR) && !is_default => {
            steps_to_commit(source, root)?
        }
        _ => next_steps(source, &mirror, !is_default, replaces),
    };
    print(&(report + &steps))?;
    Ok(ExitCode::SUCCESS)
}

/// Renames a finished copy into place, so that `init` never sees half of one.
fn write_program(target: &Path, program: &[u8]) -> Result<()> {
    let folder = target.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let copy = new_file::draft(folder, program, 0o700)?;
    #[cfg(unix)]
    copy.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    copy.persist(target).map_err(|failure| failure.error)?;
    Ok(())
}

fn default_mirror() -> Result<PathBuf> {
    let folder = if cfg!(windows) {
        env::var_os("APPDATA").map(|data| Path::new(&data).join("terraform.d"))
    } else {
        env::home_dir().map(|home| home.join(".terraform.d"))
    };
    Ok(folder.context("cannot find the home folder; pass --dir")?.join("plugins"))
}

/// The platform by Go's names, which the CLIs use.
fn platform() -> String {
    let os = if consts::OS == "macos" { "darwin" } else { consts::OS };
    let arch = match consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}

fn required_providers(source: &str) -> String {
    format!(
        "terraform {{\n  required_providers {{\n    guard = {{ source = \"{source}\" }}\n  }}\n}}\n"
    )
}

fn next_steps(source: &Source, mirror: &Path, own_folder: bool, replaces: bool) -> String {
    let folder = mirror.to_string_lossy();
    let mut steps = format!(
        "\nAdd this to each module that uses guard, then run `terraform init` or `tofu init`:\n\n{}\n\
         {} needs this:\n\n\
         provider_installation {{\n  filesystem_mirror {{\n    path    = {}\n    include = [\"{address}\"]\n  }}\n  \
         direct {{\n    exclude = [\"{address}\"]\n  }}\n}}\n",
        required_providers(&source.text),
        if own_folder {
            "To look in that folder, your CLI configuration"
        } else {
            "Only a CLI configuration with a provider_installation block of its own also"
        },
        Quoted(&folder),
        address = source.text,
    );
    if replaces {
        let folder = shlex::try_quote(&folder).unwrap_or_default();
        steps += &format!(
            "\nLock files that hold the old build's hash now fail. Beside each, run:\n\n\
             terraform providers lock -fs-mirror={folder} {}\n",
            source.text
        );
    }
    steps
}

/// For a copy that travels with the code. The lock file needs the hash of each platform's program.
fn steps_to_commit(source: &Source, root: &Path) -> Result<String> {
    let program = binary_in(&root.join(ROOT_MIRROR), &source.hosts[0], source);
    let version = program.ancestors().nth(2).context("it has no folder")?;
    let entries = fs::read_dir(version)?.flatten().filter(|entry| entry.path().is_dir());
    let platforms = BTreeSet::from_iter(entries.map(|entry| entry.file_name()));
    let flags = String::from_iter(platforms.iter().map(|platform| {
        format!(" -platform={}", shlex::try_quote(&platform.to_string_lossy()).unwrap_or_default())
    }));
    Ok(format!(
        "\nAdd this to each module that uses guard:\n\n{}\n\
         Then run this in {}, with terraform or tofu.\n\
         If the lock file holds an earlier version of guard, run `init -upgrade` first.\n\n\
         terraform get\n\
         terraform providers lock -fs-mirror={ROOT_MIRROR}{flags} {}\n\
         terraform init\n\n\
         Commit terraform.d and .terraform.lock.hcl. A clone on these platforms then needs only `init`.\n\
         To add a platform, run this `install` there.\n",
        required_providers(&source.text),
        root.display(),
        source.text,
    ))
}
