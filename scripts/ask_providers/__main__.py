"""The command line: asks each provider in a process of its own, and writes its file."""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from .builtin import ask_cli
from .loopback import Loopback
from .providers import ROOT, VERSIONS, environment, provider_of, start
from .table import ask_plugin

HEADER = "# Written by scripts/forcing from the provider's own answers. Do not edit it."


def ask(name: str, pattern: str, verbose: bool) -> dict[str, list[str]]:
    with TemporaryDirectory() as folder:
        home = Path(folder)
        loopback = Loopback(home)
        if name == "terraform":
            return ask_cli(home, environment(home, loopback))
        plugin = start(name, home, loopback)
        try:
            return ask_plugin(name, plugin, pattern, verbose)
        finally:
            plugin.stop()


def read(file: Path, provider_line: str) -> dict[str, list[str]]:
    _, written_for, *lines = file.read_text().splitlines()
    if written_for != provider_line:
        raise SystemExit(f"{file.name} is of another version, so ask about all of its types.")
    types: dict[str, list[str]] = {}
    for line in lines:
        if not line.startswith(" "):
            own = types[line.split()[0]] = []
        own.append(line)
    return types


def write(name: str, pattern: str | None, verbose: bool) -> None:
    started = time.monotonic()
    file = ROOT / f"src/knowledge/forcing/{name}.txt"
    provider_line = f"provider {provider_of(name)} {VERSIONS[name]}"
    asked = ask(name, pattern or ".*", verbose)
    types = read(file, provider_line) | asked if pattern else asked
    lines = [line for kind in sorted(types) for line in types[kind]]
    file.write_text("\n".join([HEADER, provider_line, *lines, ""]))
    unasked = sum(own[0].endswith(" unasked") for own in asked.values())
    seconds = time.monotonic() - started
    print(f"{name}: {len(asked) - unasked} asked, {unasked} unasked, {seconds:.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/forcing")
    parser.add_argument("providers", nargs="*", metavar="PROVIDER", help=", ".join(VERSIONS))
    parser.add_argument("--types", metavar="REGEX", help="ask about these, and keep the others")
    parser.add_argument("--verbose", action="store_true", help="print each answer")
    options = parser.parse_args()
    if unknown := sorted(set(options.providers) - set(VERSIONS)):
        parser.error(f"no such provider: {', '.join(unknown)}")
    write_one = partial(write, pattern=options.types, verbose=options.verbose)
    with ProcessPoolExecutor(4) as pool:
        list(pool.map(write_one, options.providers or VERSIONS))


if __name__ == "__main__":
    main()
