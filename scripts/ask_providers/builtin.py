"""Asks about terraform_data, which is built into the CLI and has no plugin to talk to."""

import json
import subprocess
from pathlib import Path

from .edits import Answer, Edit, Outcome
from .effects import describe
from .interview import Evidence
from .providers import VERSIONS, install
from .schema import Argument, Object

KIND = "terraform_data"
CHANGES: list[tuple[object, object]] = [("alpha", "bravo"), (None, "alpha"), ("alpha", None)]
REORDERING = (["alpha", "bravo"], ["bravo", "alpha"])


def ask_cli(folder: Path, environment: dict[str, str]) -> dict[str, list[str]]:
    program = install(f"terraform={VERSIONS['terraform']}") / "bin/terraform"

    def run(*arguments: str) -> bytes:
        return subprocess.check_output([program, *arguments], cwd=folder, env=environment)

    def write(resources: Object) -> None:
        (folder / "main.tf.json").write_text(json.dumps({"resource": {KIND: resources}}))

    write({"any": {}})
    run("init")
    (provider,) = json.loads(run("providers", "schema", "-json"))["provider_schemas"].values()
    attributes = provider["resource_schemas"][KIND]["block"]["attributes"]
    names = sorted(name for name, attribute in attributes.items() if attribute.get("optional"))
    edits = {
        f"{name}_{index}": Edit((name,), old, new)
        for name in names
        for index, (old, new) in enumerate([*CHANGES, REORDERING])
    }
    write({label: {edit.path[0]: edit.old} for label, edit in edits.items()})
    run("apply", "-auto-approve")
    write({label: {edit.path[0]: edit.new} for label, edit in edits.items()})
    run("plan", "-out=plan")

    evidence = {name: Evidence() for name in names}
    for change in json.loads(run("show", "-json", "plan"))["resource_changes"]:
        edit, replaced = edits[change["name"]], "delete" in change["change"]["actions"]
        own = evidence[edit.path[0]]
        if (edit.old, edit.new) != REORDERING:
            own.answers.append(Answer(edit, Outcome.REPLACED if replaced else Outcome.UPDATED))
        elif replaced:
            own.flags.append("ordered")
    lines = {name: describe(Argument(), own, False) for name, own in evidence.items()}
    written = [f"  {name} {' '.join(words)}" for name, words in lines.items() if words]
    return {KIND: [KIND, *written]}
