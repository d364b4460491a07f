#!/usr/bin/env python3
"""Builds a release, and adds it to a provider registry that is only static files.

    scripts/release.py --key FINGERPRINT
    scripts/release.py --key FINGERPRINT --no-build --registry FOLDER --namespace acme

The first writes this platform's zip, the manifest, the checksums and their signature to dist/.
The checksums cover every zip of this version there, so other platforms' zips can be put there
first. The key must be RSA. The Linux program is statically linked.

The second also adds the release to the registry in FOLDER, which keeps its earlier versions. Serve
FOLDER at the top of any HTTPS host, .well-known included, and the source is HOST/acme/guard. A
published zip is never replaced, since lock files hold its hash.

To publish for all platforms, set the version in Cargo.toml, add its entry to CHANGELOG.md, and push
the tag vVERSION. .github/workflows/release.yml builds each program on its own platform, and stops
unless it starts there. That workflow has not been run yet. It reads these repository settings:

    secret    GPG_PRIVATE_KEY       the signing key, with no passphrase
    variable  GPG_FINGERPRINT       its fingerprint
    variable  REGISTRY_REPOSITORY   OWNER/NAME of the repository whose default branch your host
                                    serves; if it is unset, no registry is published
    secret    REGISTRY_DEPLOY_KEY   an SSH key that may push to that repository
    variable  REGISTRY_NAMESPACE    the middle part of the source
"""

import argparse
import hashlib
import json
import platform
import re
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NAME = "terraform-provider-guard"
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
SYSTEM = platform.system().lower()
GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
MANIFEST = ROOT / "terraform-registry-manifest.json"
PROVIDERS_PATH = "/v1/providers/"


def build(profile: str) -> Path:
    command = ["cargo", "rustc", "--locked", "--bin", NAME, "--profile", profile]
    command += ["--message-format=json-render-diagnostics"]
    # One unit makes a smaller program, whose pages are most of the provider's memory.
    command += ["--config", "profile.release.codegen-units=1"]
    if SYSTEM == "linux":
        # A hosted runner may have any C library, or none.
        command += ["--", "-C", "target-feature=+crt-static"]
    lines = subprocess.check_output(command, cwd=ROOT, encoding="utf-8").splitlines()
    program = Path(next(filter(None, (json.loads(line).get("executable") for line in lines))))
    # The tests do not run on every platform, so make sure that the program at least starts.
    subprocess.run([program, "--version"], check=True, stdout=subprocess.DEVNULL)
    return program


def write_zip(program: Path, folder: Path) -> None:
    machine = platform.machine().lower()
    architecture = GO_ARCHITECTURES.get(machine, machine)
    entry = zipfile.ZipInfo(f"{NAME}_v{VERSION}{program.suffix}")
    entry.create_system, entry.external_attr = 3, 0o100755 << 16
    with zipfile.ZipFile(folder / f"{NAME}_{VERSION}_{SYSTEM}_{architecture}.zip", "w") as archive:
        archive.writestr(entry, program.read_bytes(), zipfile.ZIP_DEFLATED)


def zips_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{NAME}_{VERSION}_*.zip"))


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def write_checksums(folder: Path) -> Path:
    zips = zips_in(folder)
    if not zips:
        raise SystemExit(f"{folder} holds no zip of version {VERSION}")
    manifest = folder / f"{NAME}_{VERSION}_manifest.json"
    shutil.copyfile(MANIFEST, manifest)
    lines = (f"{sha256(file)}  {file.name}\n" for file in [*zips, manifest])
    checksums = folder / f"{NAME}_{VERSION}_SHA256SUMS"
    checksums.write_text("".join(lines), newline="\n")
    return checksums


def put(file: Path, content: bytes) -> None:
    """Renames a finished copy into place, since the folder may be served meanwhile."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.draft")
    draft.write_bytes(content)
    draft.replace(file)


def put_json(file: Path, document: object) -> None:
    put(file, f"{json.dumps(document, indent=2)}\n".encode())


def public_key(key: str) -> dict[str, str]:
    def gpg(*options: str) -> str:
        return subprocess.check_output(["gpg", "--batch", *options, "--", key], encoding="utf-8")

    records = (line.split(":") for line in gpg("--with-colons", "--list-keys").splitlines())
    key_id = next(record[4] for record in records if record[0] == "pub")
    return {"key_id": key_id, "ascii_armor": gpg("--armor", "--export")}


def list_versions(provider: Path) -> list[dict[str, object]]:
    """From the download documents, so that the list says just what the folder holds."""
    versions: list[dict[str, object]] = []
    for folder in sorted(provider.glob("*/download")):
        downloads = [json.loads(file.read_bytes()) for file in sorted(folder.glob("*/[!.]*"))]
        versions.append(
            {
                "version": folder.parent.name,
                "protocols": downloads[0]["protocols"],
                "platforms": [{"os": each["os"], "arch": each["arch"]} for each in downloads],
            }
        )
    return versions


def add_to_registry(checksums: Path, registry: Path, namespace: str, key: str) -> None:
    provider = registry / PROVIDERS_PATH.strip("/") / namespace / "guard"
    release, zips = provider / VERSION, zips_in(checksums.parent)
    hashes = {file.name: sha256(file) for file in zips}
    for published in zips_in(release):
        if hashes.get(published.name) != sha256(published):
            raise SystemExit(
                f"error: {published} is published, and {checksums.parent} does not hold the same "
                "zip. Lock files hold its hash, so release a new version."
            )
    discovery = registry / ".well-known/terraform.json"
    services = json.loads(discovery.read_bytes()) if discovery.exists() else {}
    if services.setdefault("providers.v1", PROVIDERS_PATH) != PROVIDERS_PATH:
        raise SystemExit(f"error: {discovery} already points to another provider registry")
    protocols = json.loads(MANIFEST.read_bytes())["metadata"]["protocol_versions"]
    signing_keys = {"gpg_public_keys": [public_key(key)]}

    for file in checksums.parent.glob(f"{NAME}_{VERSION}_*"):
        put(release / file.name, file.read_bytes())
    for file in zips:
        system, architecture = file.stem.split("_")[-2:]
        # Relative addresses let one folder serve under any host name.
        download = {
            "protocols": protocols,
            "os": system,
            "arch": architecture,
            "filename": file.name,
            "shasum": hashes[file.name],
            "download_url": f"../../{file.name}",
            "shasums_url": f"../../{checksums.name}",
            "shasums_signature_url": f"../../{checksums.name}.sig",
            "signing_keys": signing_keys,
        }
        put_json(release / "download" / system / architecture, download)
    put_json(provider / "versions", {"versions": list_versions(provider)})
    put_json(discovery, services)
    # A host that runs Jekyll would otherwise hide .well-known.
    put(registry / ".nojekyll", b"")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    signing = parser.add_mutually_exclusive_group(required=True)
    signing.add_argument("--key", help="the RSA key in gpg's keyring to sign with")
    signing.add_argument("--unsigned", action="store_true", help="for a mirror, or one platform")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--no-build", action="store_true", help="use the zips that are there")
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    parser.add_argument("--registry", type=Path, help="the registry's folder, new or not")
    parser.add_argument("--namespace", default="", help="the middle part of the source")
    arguments = parser.parse_args()
    # The CLIs ask for it in lower case.
    namespace = arguments.namespace.lower()
    if arguments.registry and not arguments.key:
        parser.error("--registry needs --key")
    if arguments.registry and not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", namespace):
        parser.error("--registry needs a --namespace of letters and digits, with dashes between")

    if arguments.key:
        # Before the build, which takes minutes.
        subprocess.run(["gpg", "--list-secret-keys", "--", arguments.key], check=True)
    arguments.out.mkdir(parents=True, exist_ok=True)
    if not arguments.no_build:
        write_zip(build(arguments.profile), arguments.out)
    checksums = write_checksums(arguments.out)
    signature = Path(f"{checksums}.sig")
    signature.unlink(missing_ok=True)
    if arguments.key:
        options = [
            "--batch",
            "--no-armor",
            f"--local-user={arguments.key}",
            f"--output={signature}",
        ]
        subprocess.run(["gpg", *options, "--detach-sign", checksums], check=True)
    if arguments.registry:
        add_to_registry(checksums, arguments.registry, namespace, arguments.key)
    print(*sorted(arguments.out.glob(f"{NAME}_{VERSION}_*")), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except (OSError, json.JSONDecodeError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"error: {error}") from error
