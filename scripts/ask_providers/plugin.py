"""A running provider, and the calls of plugin protocols 5 and 6."""

import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import grpc  # type: ignore
import msgpack  # type: ignore

from .schema import Block, Object, complete, read_block
from .wire import Message, encode

Steps = tuple[str | int, ...]

HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5,6",
}
RENAMED_IN_6 = {
    "GetSchema": "GetProviderSchema",
    "Configure": "ConfigureProvider",
    "ValidateResourceTypeConfig": "ValidateResourceConfig",
}
# Logging and collecting garbage would take most of the time.
SPEED = {"GOGC": "400", "GOMAXPROCS": "1"} | {
    f"TF_LOG{part}": "off"
    for part in ("", "_SDK", "_SDK_PROTO", "_SDK_MUX", "_SDK_FRAMEWORK", "_SDK_HELPER_SCHEMA")
}
PATIENCE_SECONDS = 60


class Refused(Exception):
    """The provider gave an error instead of an answer."""


class Crashed(Refused):
    """The provider panicked or hung."""


@dataclass(frozen=True)
class Plan:
    state: Object
    replace_paths: list[Steps]
    legacy_sdk: bool


def is_unknown(value: object) -> bool:
    return isinstance(value, msgpack.ExtType)


class Plugin:
    def __init__(self, program: Path, environment: dict[str, str]) -> None:
        self.program = program
        self.environment = environment | HANDSHAKE | SPEED
        self._start()
        schemas = self._call("GetSchema", {})
        self.settings = read_block(Message(schemas.chunk(1)).chunk(2))
        self.types: dict[str, Block] = {
            entry.text(1): read_block(Message(entry.chunk(2)).chunk(2))
            for entry in schemas.messages(2)
        }

    def _start(self) -> None:
        self.process = subprocess.Popen(
            [self.program],
            env=self.environment,
            cwd=self.environment["HOME"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self.process.stdout
        _, self.protocol, _, socket, *_ = self.process.stdout.readline().decode().split("|")
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        self.channel = grpc.insecure_channel(f"unix:{socket}", options)
        threading.Thread(target=self._discard_output, daemon=True).start()

    def _discard_output(self) -> None:
        """A provider blocks if nobody reads what it prints."""
        with suppress(grpc.RpcError, ValueError):
            for _ in self.channel.unary_stream("/plugin.GRPCStdio/StreamStdio")(b""):
                pass

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.channel.close()

    def _call(self, method: str, fields: dict[int, bytes]) -> Message:
        if self.protocol == "6":
            method = RENAMED_IN_6.get(method, method)
        call = self.channel.unary_unary(f"/tfplugin{self.protocol}.Provider/{method}")
        return Message(call(encode(fields), timeout=PATIENCE_SECONDS))

    def _ask(self, method: str, fields: dict[int, bytes]) -> Message:
        try:
            return self._call(method, fields)
        except grpc.RpcError as error:
            if error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise Refused(error.details()) from error
            self.stop()
            self._start()
            self.configure(self.configuration)
            raise Crashed(error.code().name) from error

    def configure(self, configuration: Object) -> None:
        self.configuration = configuration
        settings = _dynamic(complete(self.settings, configuration))
        if errors := _errors(self._call("Configure", {1: b"1.15.5", 2: settings}), 1):
            raise SystemExit(f"{self.program.name} refused its configuration: {errors}")

    def validate(self, kind: str, config: Object) -> list[tuple[Steps, str]]:
        fields = {1: kind.encode(), 2: _dynamic(config)}
        return _errors(self._ask("ValidateResourceTypeConfig", fields), 1)

    def plan(self, kind: str, prior: Object | None, proposed: Object, config: Object) -> Plan:
        fields = {1: kind.encode(), 2: _dynamic(prior), 3: _dynamic(proposed), 4: _dynamic(config)}
        answer = self._ask("PlanResourceChange", fields)
        if errors := _errors(answer, 4):
            raise Refused("; ".join(text for _, text in errors))
        return Plan(
            state=msgpack.unpackb(Message(answer.chunk(1)).chunk(1)),
            replace_paths=[_steps(path) for path in answer.messages(2)],
            legacy_sdk=bool(answer.number(5)),
        )


def _dynamic(value: Object | None) -> bytes:
    return encode({1: msgpack.packb(value)})


def _steps(path: Message) -> Steps:
    return tuple(step.text(1) or step.text(2) or step.number(3) for step in path.messages(1))


def _errors(answer: Message, field: int) -> list[tuple[Steps, str]]:
    return [
        (_steps(Message(diagnostic.chunk(4))), f"{diagnostic.text(2)} {diagnostic.text(3)}")
        for diagnostic in answer.messages(field)
        if diagnostic.number(1) == 1
    ]
