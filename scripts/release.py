#!/usr/bin/env python3
"""Builds a release in the registry's format: zip, manifest, checksums and their signature.

The checksums cover every zip of this version in the folder, so other platforms' zips can be put
there first.
"""

import argparse
import hashlib
import json
import platform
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


def write_checksums(folder: Path) -> Path:
    zips = sorted(folder.glob(f"{NAME}_{VERSION}_*.zip"))
    if not zips:
        raise SystemExit(f"{folder} holds no zip of version {VERSION}")
    manifest = folder / f"{NAME}_{VERSION}_manifest.json"
    shutil.copyfile(ROOT / "terraform-registry-manifest.json", manifest)
    lines = (
        f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
        for file in [*zips, manifest]
    )
    checksums = folder / f"{NAME}_{VERSION}_SHA256SUMS"
    checksums.write_text("".join(lines), newline="\n")
    return checksums


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    signing = parser.add_mutually_exclusive_group(required=True)
    signing.add_argument("--key", help="the RSA key in gpg's keyring to sign with")
    signing.add_argument("--unsigned", action="store_true", help="for a mirror, or one platform")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--no-build", action="store_true", help="use the zips that are there")
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    arguments = parser.parse_args()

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
    print(*sorted(arguments.out.glob(f"{NAME}_{VERSION}_*")), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"error: {error}") from error
