"""Run with `scripts/forcing --test`."""

from collections.abc import Callable
from typing import cast
from unittest import TestCase

from .__main__ import ask, read
from .edits import Answer, Edit, Editor, Outcome
from .effects import describe
from .interview import Evidence
from .planner import Planner, Update
from .plugin import Crashed, Refused
from .providers import ROOT, VERSIONS
from .repair import repair
from .samples import Samples
from .schema import Argument, Object, Path, complete, read_block, walk
from .wire import Message, encode

REPLACED, UPDATED, IGNORED, REFUSED = (
    Outcome[name] for name in ("REPLACED", "UPDATED", "IGNORED", "REFUSED")
)
TEXT = Argument(primitive="string")
DISK = Argument("list", inner={"kind": TEXT, "label": TEXT}, empty_when_unset=True)
BLOCK = {"disk": DISK, "name": TEXT, "note": TEXT, "zone": TEXT}
Said = tuple[object, object, Outcome]


class WireAndSchema(TestCase):
    def test_fields_of_any_length_come_back(self) -> None:
        for length in (0, 127, 128, 20_000):
            message = Message(encode({1: b"x" * length, 300: b"end"}))
            self.assertEqual((message.chunk(1), message.text(300)), (b"x" * length, "end"))

    def test_an_object_passes_its_sensitivity_to_its_members(self) -> None:
        optional, sensitive = bytes([5 << 3, 1]), bytes([7 << 3, 1])
        login = encode({1: b"login", 2: b'["set",["object",{"key":"string"}]]'})
        block = read_block(encode({2: login + optional + sensitive}))
        key = Argument(primitive="string", sensitive=True)
        self.assertEqual(block, {"login": Argument("set", inner={"key": key}, sensitive=True)})

    def test_only_what_code_can_set_is_walked(self) -> None:
        block = {"id": TEXT, "arn": Argument(settable=False), "disk": DISK}
        paths = [".".join(path) for path, _ in walk(block)]
        self.assertEqual(paths, ["disk", "disk.kind", "disk.label"])

    def test_unset_arguments_are_named_at_every_depth(self) -> None:
        self.assertEqual(complete({"disk": DISK, "name": TEXT}, {}), {"disk": [], "name": None})
        whole = complete({"disk": DISK}, {"disk": [{"kind": "a"}]})
        self.assertEqual(whole, {"disk": [{"kind": "a", "label": None}]})


def line(*said: Said, argument: Argument = TEXT, default: object = None) -> str:
    answers = [Answer(Edit(("x",), old, new), outcome) for old, new, outcome in said]
    return " ".join(describe(argument, Evidence(answers, default=default), forces_inside=False))


class Effects(TestCase):
    def test_always_needs_every_answer_that_counts(self) -> None:
        self.assertEqual(line(("a", "b", REPLACED), ("b", "c", UPDATED)), "sometimes")
        for outcome in (REPLACED, IGNORED, REFUSED):
            self.assertEqual(line(("a", "b", REPLACED), ("b", "c", outcome)), "always")

    def test_an_argument_that_never_forces_has_no_line(self) -> None:
        self.assertEqual(line(("a", "b", UPDATED)), "")

    def test_numbers_and_versions_have_a_direction(self) -> None:
        self.assertEqual(line((2, 1, REPLACED), (1, 2, UPDATED)), "shrinks")
        self.assertEqual(line(("1.9", "1.10", REPLACED), ("1.10", "1.9", UPDATED)), "grows")

    def test_setting_and_unsetting_are_named_where_they_differ(self) -> None:
        said = line(("a", "b", REPLACED), (None, "a", UPDATED), ("a", None, REPLACED))
        self.assertEqual(said, "always add=never")

    def test_a_sensitive_default_is_not_written(self) -> None:
        secret = Argument(primitive="string", sensitive=True)
        self.assertEqual(line(("a", "b", REPLACED), default="a"), 'always default="a"')
        self.assertEqual(
            line(("a", "b", REPLACED), argument=secret, default="a"), "always sensitive"
        )

    def test_a_block_that_the_state_keeps_is_computed(self) -> None:
        for dropped, words in ((UPDATED, "drop=never"), (IGNORED, "computed")):
            said = line((None, [{}], REPLACED), ([{}], None, dropped), argument=DISK)
            self.assertEqual(said, f"always {words} block")


class FakePlanner:
    """Names the paths that a function of the old and new configuration gives."""

    def __init__(self, forcing: Callable[[Object, Object], list[Path]]) -> None:
        self.forcing, self.calls = forcing, 0

    def update(self, before: Object, after: Object) -> Update:
        self.calls += 1
        return Update(before, after, frozenset(self.forcing(before, after)))


def outcomes(planner: FakePlanner, *names: str) -> list[Outcome]:
    edits = [Edit(tuple(name.split(".")), "old", "new") for name in names]
    answers = Editor(cast(Planner, planner), Samples("fake", BLOCK), {}).ask(edits)
    return [next(answer.outcome for answer in answers if answer.edit == edit) for edit in edits]


class Questions(TestCase):
    def test_one_call_answers_many_edits(self) -> None:
        planner = FakePlanner(lambda _before, _after: [("name",)])
        self.assertEqual(outcomes(planner, "name", "note"), [REPLACED, UPDATED])
        self.assertEqual(planner.calls, 1)

    def test_a_refusal_or_a_crash_costs_only_its_own_answer(self) -> None:
        for error in (Refused, Crashed):

            def forcing(_: Object, after: Object, error: type[Refused] = error) -> list[Path]:
                if "zone" in after:
                    raise error("no such zone")
                return [("name",)] if "name" in after else []

            answers = outcomes(FakePlanner(forcing), "name", "zone", "note")
            self.assertEqual(answers, [REPLACED, REFUSED, UPDATED])

    def test_a_named_block_is_narrowed_to_its_argument(self) -> None:
        def forcing(before: Object, after: Object) -> list[Path]:
            kinds = [config["disk"][0].get("kind") for config in (before, after)]
            return [("disk",)] if kinds[0] != kinds[1] else []

        planner = FakePlanner(forcing)
        self.assertEqual(outcomes(planner, "disk.kind", "disk.label"), [REPLACED, UPDATED])

    def test_a_replacement_with_no_edit_is_not_blamed_on_one(self) -> None:
        planner = FakePlanner(lambda _before, _after: [("zone",)])
        self.assertEqual(outcomes(planner, "note"), [UPDATED])

    def test_an_edit_about_which_the_provider_asks_the_cloud_is_a_doubt(self) -> None:
        class Asking(FakePlanner):
            def update(self, before: Object, after: Object) -> Update:
                calls = 1 + (before.get("zone") != after.get("zone"))
                return Update(before, after, frozenset(), calls)

        answers = outcomes(Asking(lambda _before, _after: []), "zone", "note")
        self.assertEqual(answers, [Outcome.DOUBTFUL, UPDATED])

    def test_repair_sets_what_the_complaint_names(self) -> None:
        def forcing(config: Object, _: Object) -> list[Path]:
            if "zone" not in config:
                raise Refused("zone is required")
            return []

        config = repair(cast(Planner, FakePlanner(forcing)), Samples("fake", BLOCK), {})
        self.assertEqual(list(config), ["zone"])


class RealProvider(TestCase):
    maxDiff = None

    def test_random_answers_as_its_table_says(self) -> None:
        table = ROOT / "src/knowledge/forcing/random.txt"
        committed = read(table, f"provider random {VERSIONS['random']}")
        self.assertEqual(ask("random", ".*", verbose=False), committed)
