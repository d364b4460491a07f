"""`check` against jq's any-delete query, on plans grown from real ones.

GUARD_BENCH_GENERATOR names another program to write them, called as `OUT CHANGES [--flat]`.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import LINEAR, ROOT, Command, Figure, medians, ratio, tool

ANY_DELETE = '[.resource_changes[] | select(.change.actions | index("delete"))] | length'
MIXED = ["cascade_shift", "ec2_shift_middle", "foreach_no_moved", "ingress_dynamic_open"]
NAME = re.compile(r'("(?:id|arn|name|bucket|user|Name)":"[^"]+)"')
NUMBER = "@@"


def entries(fixture: str) -> list[dict[str, Any]]:
    plan = json.loads((ROOT / f"tests/fixtures/plans/{fixture}.json").read_text())
    return [entry for entry in plan["resource_changes"] if entry["change"]["actions"] != ["no-op"]]


def sections(entry: dict[str, Any], address: str) -> list[str]:
    """The entry in `resource_changes`, `prior_state` and `planned_values`, with numbered names."""
    sides = [entry["change"][side] for side in ("before", "after")]
    parts = [entry, *({"values": side} if side else None for side in sides)]
    texts = (
        part and json.dumps(part | {"address": address}, separators=(",", ":")) for part in parts
    )
    return [NAME.sub(rf'\1-{NUMBER}"', text or "") for text in texts]


def write_plan(path: Path, changes: int, shape: str) -> None:
    if (generator := os.environ.get("GUARD_BENCH_GENERATOR")) and shape != "updates":
        flags = ["--flat"] if shape == "flat" else []
        subprocess.run([generator, path, str(changes), *flags], check=True)
        return
    if shape == "flat":
        old, new = (
            {entry["index"]: entry for entry in entries(MIXED[2])}[key] for key in (0, "orders")
        )
        block = "aws_s3_bucket.archive"
        unit = [sections(old, f"{block}[{NUMBER}]"), sections(new, f'{block}["{NUMBER}"]')]
    else:
        mixed = [entry for fixture in MIXED for entry in entries(fixture)]
        if shape == "updates":
            mixed = json.loads((ROOT / "bench/updates.json").read_text())
        unit = [sections(entry, f"module.m{NUMBER}.{entry['address']}") for entry in mixed]
    templates = (",".join(filter(None, column)) for column in zip(*unit, strict=True))
    copies = range(changes // len(unit))
    changed, prior, planned = (
        ",".join(template.replace(NUMBER, str(copy)) for copy in copies) for template in templates
    )
    path.write_text(
        '{"format_version":"1.2",'
        f'"planned_values":{{"root_module":{{"resources":[{planned}]}}}},'
        f'"resource_changes":[{changed}],'
        f'"prior_state":{{"values":{{"root_module":{{"resources":[{prior}]}}}}}}}}'
    )


def against_jq(guard: Path, scratch: Path) -> Iterator[Figure]:
    small, large = scratch / "small.json", scratch / "large.json"
    for shape in ("mixed", "flat", "updates"):
        write_plan(small, 5_000, shape)
        write_plan(large, 50_000, shape)
        tenth, ours = (
            Command([guard, "check", plan], scratch, exit_code=1) for plan in (small, large)
        )
        jq = Command([tool("jq=1.8.2") / "bin/jq", ANY_DELETE, large], scratch)
        theirs, whole, part = medians(5, jq.seconds, ours.seconds, tenth.seconds)
        yield ratio(f"{shape}: speed against jq", theirs, whole, at_least=5)
        peaks = ours.peak_megabytes(), jq.peak_megabytes()
        detail = "{:.0f} MB / {:.0f} MB".format(*peaks)
        yield Figure(f"{shape}: memory against jq", peaks[0] / peaks[1], detail, at_most=0.2)
        yield ratio(f"{shape}: time, 50,000 / 5,000 changes", whole, part, at_most=LINEAR)


def many_plans(guard: Path, scratch: Path) -> Iterator[Figure]:
    """Each small plan has names of its own, as the units of one estate do."""
    large, unit = scratch / "large.json", scratch / "unit.json"
    write_plan(large, 50_000, "mixed")
    write_plan(unit, 250, "mixed")
    for number in range(200):
        folder = scratch / "units" / str(number)
        folder.mkdir(parents=True)
        (folder / "tfplan.json").write_text(NAME.sub(rf'\1-u{number}"', unit.read_text()))
    many, one = (Command([guard, "check", path], scratch, exit_code=1) for path in ("units", large))
    times = medians(5, many.seconds, one.seconds)
    yield ratio("time, 200 plans of 250 changes / one of 50,000", *times, at_most=1.5)
    peaks = many.peak_megabytes(), one.peak_megabytes()
    detail = "{:.0f} MB / {:.0f} MB".format(*peaks)
    yield Figure("memory, the same", peaks[0] / peaks[1], detail, at_most=1)
