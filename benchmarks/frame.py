"""Run probrepl and a peer as whole processes, check that they agree, and print the ratio."""

import compileall
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).parent
DATA = HERE / "data"  # generated inputs; not in git
PROBREPL = [str(Path(sys.executable).with_name("probrepl"))]

# A child's peak memory starts at its parent's, so a bare interpreter starts and measures each process.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str


def run(command: Sequence[object], stdin: Path | None = None, piped: bool = False) -> Run:
    with tempfile.TemporaryDirectory() as folder, open(stdin or os.devnull) as source:
        report, output = Path(folder, "report"), Path(folder, "output")
        feed = {"input": source.read()} if piped else {"stdin": source}
        with output.open("w") as sink:
            wrapped = [sys.executable, "-S", "-c", _MEASURE, report, *map(str, command)]
            done = subprocess.run(wrapped, **feed, stdout=sink, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr[-2000:]}")
        seconds, peak = map(float, report.read_text().split())
        return Run(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), output.read_text())


def peer(script: str, *arguments: object) -> list[object]:
    """The command for a script in peers/, which prints its answers as numbers between white space."""
    return [sys.executable, HERE / "peers" / script, *arguments]


def values(output: str) -> list[float]:
    """Every number in probrepl's JSON answers, a table's in row order."""
    records = [json.loads(line) for line in output.splitlines()]
    answers = [record for record in records if record["kind"] != "info"]
    return [row["value"] for record in answers for row in record.get("rows", [record])]


def agree(ours: str, theirs: str, tolerance: float = 1e-9) -> bool:
    a, b = values(ours), [float(word) for word in theirs.split()]
    return len(a) == len(b) > 0 and all(math.isclose(x, y, abs_tol=tolerance) for x, y in zip(a, b))


@dataclass
class Race:
    """One job, done by probrepl (always with `--format json`) and by each peer."""

    name: str
    arguments: Sequence[object]
    peers: dict[str, Sequence[object]] = field(default_factory=dict)
    stdin: Path | None = None
    target: str = ""
    check: Callable[[str, str], bool] = agree  # given both outputs; a race with no peer gets ""
    rounds: int = 5
    patience: float = 20  # seconds, after which no further round starts
    piped: bool = False  # whether `stdin` comes through a pipe, and not as a file

    def start(self) -> float:
        """Print one line, and return our speed over the fastest peer's. Each side's best round counts."""
        compileall.compile_dir(HERE.parent / "probrepl", quiet=1)  # as installing does, and did for the peers
        commands = {"probrepl": [*PROBREPL, "--format", "json", *self.arguments], **self.peers}
        runs: dict[str, list[Run]] = {name: [] for name in commands}
        deadline = time.monotonic() + self.patience
        while len(runs["probrepl"]) < self.rounds and time.monotonic() < deadline:
            for name, command in commands.items():
                runs[name].append(run(command, self.stdin, self.piped))
            fastest = min((runs[name][0].seconds for name in self.peers), default=0)
            for name in [name for name in self.peers if runs[name][0].seconds > 3 * fastest]:
                commands.pop(name, None)  # it cannot catch up
        best = {name: min(rounds, key=lambda run: run.seconds) for name, rounds in runs.items()}
        figures = ", ".join(f"{name} {r.seconds:.3f} s {r.megabytes:.0f} MB" for name, r in best.items())
        ours = best.pop("probrepl")
        for name, output in ({name: r.output for name, r in best.items()} or {"the check": ""}).items():
            if not self.check(ours.output, output):
                raise SystemExit(f"{self.name}: the answers differ from those of {name}")
        ratio = min((r.seconds for r in best.values()), default=math.nan) / ours.seconds
        verdict = f": {ratio:.2f}×" if best else ""
        print(f"{self.name}{verdict} ({figures}){self.target and f'; target {self.target}'}", flush=True)
        return ratio
