"""Checks what `diff` predicts for the edits in edits.txt against the real providers' plans.

It needs no account, and the providers talk to nothing but loopback. From the repository's top:

    python=$(scripts/tool 'pip:grpcio==1.76.0 msgpack==1.1.2')/bin/python
    PYTHONPATH=scripts "$python" -B bench/edits.py GUARD [PROVIDER...] [--keep FOLDER]
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from ask_providers import providers
from ask_providers.loopback import NOBODY, Loopback
from ask_providers.schema import Block, Object, objects

LONG_VALUES = {
    "KEY": "arn:aws:kms:ca-west-1:123456789012:key",
    "RING": "projects/shop-prod/locations/europe-west1/keyRings/main",
    "GROUP": f"/subscriptions/{NOBODY}/resourceGroups/platform",
}
EMPTY_COLLECTIONS: Object = {"list": [], "set": [], "map": {}}
ZEROS: Object = {"string": "", "number": 0, "bool": False}
CONTROL = "no edit"


@dataclass(frozen=True)
class Edit:
    kind: str
    text: str
    old: str
    new: str
    stored: str


def read_edits() -> Iterator[Edit]:
    """Each resource also comes unedited, to show that the made-up state replaces nothing."""
    for paragraph in Path(__file__).with_suffix(".txt").read_text().split("\n\n")[1:]:
        kind, *lines = paragraph.splitlines()
        body = "; ".join(line.strip() for line in lines if line.startswith(" "))
        stored = "; ".join([body, *(line[2:] for line in lines if line.startswith("="))])
        yield Edit(kind, CONTROL, body, body, stored)
        for line in lines:
            if not line.startswith((" ", "=")):
                yield Edit(kind, line, body, edited(body, line), stored)


def edited(body: str, line: str) -> str:
    if line.startswith("+"):
        return f"{body}; {line[2:]}"
    old, _, new = line[2:].partition(" => ")
    if body.count(old) != 1:
        raise SystemExit(f"`{old}` must occur once in `{body}`.")
    return body.replace(old, new)


def write_module(folder: Path, bodies: dict[str, str]) -> None:
    blocks = []
    for address, body in bodies.items():
        kind, name = address.split(".")
        text = Template(body).substitute(LONG_VALUES)
        text = text.replace(";", "\n").replace("{", "{\n").replace("}", "\n}")
        blocks.append(f'resource "{kind}" "{name}" {{\n{text}\n}}\n')
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "main.tf").write_text("".join(blocks))


def applied(block: Block, planned: Object, unknown: Object) -> Object:
    """Leaves empty whatever the cloud would choose."""
    values = dict(planned)
    for name, argument in block.items():
        if unknown.get(name) is True:
            empty = EMPTY_COLLECTIONS.get(argument.collection)
            values[name] = empty if argument.collection else ZEROS.get(argument.primitive)
        elif argument.inner and isinstance(values.get(name), list) and name in unknown:
            pairs = zip(values[name], objects(unknown[name]), strict=True)
            values[name] = [applied(argument.inner, *pair) for pair in pairs]
    return values


def state_after(plan: Object, types: dict[str, Block]) -> Object:
    planned = plan["planned_values"]["root_module"]["resources"]
    versions = {resource["type"]: resource["schema_version"] for resource in planned}
    resources = []
    for entry in plan["resource_changes"]:
        kind, change = entry["type"], entry["change"]
        values = applied(types[kind], change["after"], change["after_unknown"]) | {"id": "made-up"}
        resources.append(
            {
                "mode": "managed",
                "type": kind,
                "name": entry["name"],
                "provider": f'provider["{entry["provider_name"]}"]',
                "instances": [{"schema_version": versions[kind], "attributes": values}],
            }
        )
    return {"version": 4, "serial": 1, "lineage": NOBODY, "resources": resources}


def plan_edits(name: str, folder: Path) -> Object:
    """Plans `new` against the state that `stored` would leave."""
    loopback = Loopback(folder)
    plugin = providers.start(name, folder, loopback)
    plugin.stop()
    settings = {"provider": {name: providers._configuration(name, plugin.settings, loopback)}}
    cli = providers.install(f"terraform={providers.VERSIONS['terraform']}") / "bin/terraform"
    plugins = providers.install(f"terraform-provider-{name}={providers.VERSIONS[name]}") / "plugins"
    environment = providers.environment(folder, loopback)

    def run(side: str, *arguments: str) -> str:
        command = [str(cli), f"-chdir={folder / side}", *arguments]
        return subprocess.check_output(command, env=environment, text=True)

    def plan(side: str) -> Object:
        (folder / side / "provider.tf.json").write_text(json.dumps(settings))
        run(side, "init", "-no-color", f"-plugin-dir={plugins}")
        run(side, "plan", "-no-color", "-refresh=false", "-out=plan")
        return dict(json.loads(run(side, "show", "-json", "plan")))

    state = state_after(plan("stored"), plugin.types)
    (folder / "new/terraform.tfstate").write_text(json.dumps(state))
    return plan("new")


def forcing_arguments(name: str, folder: Path, edits: dict[str, Edit]) -> dict[str, list[str]]:
    """For each replaced object. The plan is made again only if the edits have changed."""
    record, asked = folder / "plan.json", [providers.VERSIONS[name], repr(edits)]
    if not record.exists() or json.loads(record.read_text())["asked"] != asked:
        for side in ("old", "new", "stored"):
            bodies = {address: getattr(edit, side) for address, edit in edits.items()}
            write_module(folder / side, bodies)
        record.write_text(json.dumps(plan_edits(name, folder) | {"asked": asked}))
    return {
        entry["address"]: [
            ".".join(step for step in path if isinstance(step, str))
            for path in entry["change"].get("replace_paths", [])
        ]
        for entry in json.loads(record.read_text())["resource_changes"]
        if "delete" in entry["change"]["actions"]
    }


def predictions(guard: str, folder: Path) -> dict[str, Object]:
    command = [guard, "diff", f"{folder}/new", "--old", f"{folder}/old", "--format", "json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout)
    return {
        finding["address"]: finding
        for finding in report["findings"]
        if finding["rule"] == "stateful_destroy"
    }


def outcome(forcing: list[str] | None, finding: Object | None) -> str:
    if forcing is None:
        return f"false {finding['severity']}" if finding else "quiet"
    if not finding:
        return "missed"
    if not set(".".join(forcing).split(".")) & set(re.findall(r"\w+", finding["message"])):
        return "wrong argument"
    return str(finding["severity"])


def score(guard: str, name: str, folder: Path) -> Counter[str]:
    own = (edit for edit in read_edits() if edit.kind.startswith(f"{name}_"))
    edits = {f"{edit.kind}.e{number}": edit for number, edit in enumerate(own)}
    replaced, found = forcing_arguments(name, folder, edits), predictions(guard, folder)
    counts = Counter[str]()
    for address, edit in edits.items():
        result = outcome(replaced.get(address), found.get(address))
        if edit.text != CONTROL:
            counts[result] += 1
        elif result != "quiet":
            raise SystemExit(f"{address} is replaced with no edit: {replaced.get(address)}")
        if result not in ("quiet", "error"):
            print(f"{result:14} {address} {edit.text}", *replaced.get(address, []), sep=" | ")
    return counts


def summary(counts: Counter[str]) -> str:
    caught = counts["error"] + counts["warning"]
    replacements = caught + counts["missed"] + counts["wrong argument"]
    return (
        f"caught {caught} of {replacements} replacements, {counts['error']} as errors; "
        f"on {counts.total() - replacements} other edits, "
        f"{counts['false error']} false errors and {counts['false warning']} false warnings"
    )


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("guard")
    parser.add_argument("providers", nargs="*", default=providers.CLOUDS)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse the plans")
    options = parser.parse_args()
    total = Counter[str]()
    with TemporaryDirectory() as scratch:
        for name in options.providers:
            counts = score(options.guard, name, Path(options.keep or scratch, name).resolve())
            print(f"{name}: {summary(counts)}", flush=True)
            total += counts
    print(f"all: {summary(total)}")


if __name__ == "__main__":
    main()
