//! The static registry of `scripts/release.py`, used with an empty home and no CLI configuration.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::support::{GUARD, Ran, Workspace, read, repository};

/// The release script reads the version from the checkout around it, so it gets one of its own.
struct Registry {
    checkout: Workspace,
    server: Child,
    source: String,
}

impl Registry {
    fn start() -> Self {
        let checkout = Workspace::empty();
        for file in ["scripts/release.py", "terraform-registry-manifest.json"] {
            checkout.write(file, read(repository(file)));
        }
        let keys = "gpg --batch --passphrase '' --quick-generate-key release-test rsa2048 sign
            openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem \
              -out certificate.pem -addext subjectAltName=IP:127.0.0.1";
        checkout.shell(keys).exits(0);
        let mut server = checkout.program("python3");
        server.arg(repository("tests/suite/support/https.py"));
        server.args(["site", "certificate.pem", "key.pem"]).stderr(Stdio::null());
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { checkout, server, source: format!("127.0.0.1:{port}/acme/guard") }
    }

    /// This platform gets the program, uncompressed, and Windows gets `other`.
    fn publish(&self, version: &str, other: &str) -> Ran {
        self.checkout.write("Cargo.toml", format!("package.version = '{version}'"));
        self.checkout.shell(&format!(
            r#"mkdir -p dist; python3 -B - <<END
from zipfile import ZipFile
from scripts.release import GO_ARCHITECTURES, NAME, SYSTEM, platform
machine = GO_ARCHITECTURES.get(platform.machine(), platform.machine())
with ZipFile(f"dist/{{NAME}}_{version}_{{SYSTEM}}_{{machine}}.zip", "w") as archive:
    archive.write({GUARD:?}, NAME)
with ZipFile(f"dist/{{NAME}}_{version}_windows_amd64.zip", "w") as archive:
    archive.writestr(NAME + ".exe", {other:?})
END
python3 scripts/release.py --no-build --key release-test --registry site --namespace Acme"#
        ))
    }

    fn init(&self, user: &Workspace) -> Ran {
        let mut init = user.command(&["init", "-no-color"]);
        Ran::from(init.env("SSL_CERT_FILE", self.checkout.path("certificate.pem")))
    }

    fn user_of(&self, version: &str) -> Workspace {
        let entry = format!("guard = {{ source = {:?}, version = {version:?} }}", self.source);
        let user = Workspace::empty();
        user.write("main.tf", format!("terraform {{\nrequired_providers {{\n{entry}\n}}\n}}\n"));
        user
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
        self.checkout.shell("gpgconf --kill gpg-agent");
    }
}

#[test]
fn init_takes_each_signed_version_and_refuses_a_tampered_zip() {
    let registry = Registry::start();
    registry.publish("1.0.0", "first").exits(0);
    registry.publish("1.1.0", "first").exits(0);
    registry.publish("1.0.0", "second").exits(1).says("release a new version");
    registry.init(&registry.user_of("1.0.0")).exits(0).says("guard v1.0.0 (");

    let user = Workspace::empty();
    user.write(".guard.toml", "protect = ['terraform_data']")
        .write(".gitignore", ".terraform\n*.tfstate*\n")
        .write("main.tf", "resource \"terraform_data\" \"a\" { triggers_replace = 1 }\n");
    user.guard(&["protect", "--write", "--root", "--source", &registry.source]).exits(0);
    registry.init(&user).exits(0).says("guard v1.1.0 (").says("key ID");
    let sums = "site/v1/providers/acme/guard/1.1.0/terraform-provider-guard_1.1.0_SHA256SUMS";
    let sums = read(registry.checkout.path(sums));
    let windows = sums.lines().find(|line| line.contains("windows")).unwrap();
    assert!(read(user.path(".terraform.lock.hcl")).contains(&format!("zh:{}", &windows[..64])));

    // No guard and no command depends on the default source.
    user.apply();
    user.commit("").edit("main.tf", "= 1", "= 2").plan().is_refused_by(&["stateful_destroy"]);
    user.shell("terraform-provider-guard run -- terraform plan").exits(1).says("stateful_destroy");
    user.shell("terraform-provider-guard diff --base HEAD").exits(1).says("stateful_destroy");
    user.edit("main.tf", "= 2", "= 1").plan().is_silent();
    user.shell("terraform show -json tfplan | terraform-provider-guard check -").exits(0);

    let tamper = |script: &str| {
        let folder = "site/v1/providers/acme/guard/1.1.0";
        registry.checkout.shell(&format!("cd {folder}; {script}")).exits(0);
        let user = registry.user_of("1.1.0");
        let refusal = registry.init(&user).exits(1);
        assert!(fs::metadata(user.path(".terraform.lock.hcl")).is_err());
        refusal
    };
    tamper("for zip in *.zip; do echo >>$zip; done").says("checksum");
    // With every hash mended, only the signature still tells.
    tamper(
        r#"while read -r old file; do
          new=$(sha256sum <$file)
          sed -i "s/$old/${new%% *}/" *SUMS download/*/*
        done < <(grep zip *SUMS)"#,
    )
    .says("signature");
}
