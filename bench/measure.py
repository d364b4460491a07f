"""Timing, memory and targets."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Ten times the input may cost this much more and still count as linear; quadratic is 100.
LINEAR = 15


@dataclass
class Figure:
    what: str
    value: float
    detail: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.value <= (self.at_most or float("inf"))

    def __str__(self) -> str:
        target = verdict = ""
        if self.at_most or self.at_least:
            target = f"<= {self.at_most}" if self.at_most else f">= {self.at_least}"
            verdict = "ok" if self.met else "MISSED"
        return f"{self.what:48} {self.value:7.2f}  {target:8} {verdict:6} {self.detail}"


@dataclass
class Command:
    words: Sequence[str | Path]
    folder: Path
    exit_code: int = 0

    def run(self, **variables: str) -> subprocess.CompletedProcess[bytes]:
        """Runs with `folder` as its home too, and fails on an unexpected exit code."""
        own = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "CHECKPOINT_DISABLE": "1"}
        done = subprocess.run(self.words, cwd=self.folder, env=own | variables, capture_output=True)
        if done.returncode != self.exit_code:
            raise SystemExit(f"{self.words} exited {done.returncode}:\n{done.stderr[-2000:]!r}")
        return done

    def seconds(self, saying: bytes = b"") -> float:
        start = time.perf_counter()
        output = self.run().stdout
        elapsed = time.perf_counter() - start
        if saying not in output:
            raise SystemExit(f"{self.words} did not say {saying!r}:\n{output[-2000:]!r}")
        return elapsed

    def peak_megabytes(self) -> float:
        log = self.folder / "peak"
        log.unlink(missing_ok=True)
        Command([*under_time(log), *self.words], self.folder, self.exit_code).run()
        return peak_in(log)


def under_time(log: Path) -> list[str]:
    """GNU time, because a child of Python inherits Python's peak memory."""
    return [str(tool("time=1.9") / "bin/time"), "-q", "-a", "-o", str(log), "-f", "%M"]


def peak_in(log: Path) -> float:
    return max(map(int, log.read_text().split())) * 1024 / 1e6


def tool(spec: str) -> Path:
    return Path(subprocess.check_output([ROOT / "scripts/tool", spec], text=True).strip())


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Takes turns, so that a busy moment of the machine hits all alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def ratio(what: str, top: float, bottom: float, **target: float | None) -> Figure:
    detail = f"{top * 1000:.0f} ms / {bottom * 1000:.0f} ms"
    return Figure(what, top / bottom, detail, **target)
