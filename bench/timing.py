"""Times whole commands, with their peak memory."""

import os
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = str(Path(os.environ.get("ABICHECK_BUILD", ROOT / "build")) / "abicheck")

Command = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.1f} ms"


def run_once(commands: Sequence[Command]) -> Timing:
    """Runs the commands one after another. Their output is thrown away."""
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    peak, start = 0, time.perf_counter()
    for command in commands:
        words = [str(word) for word in command]
        _, status, usage = os.wait4(os.posix_spawnp(words[0], words, os.environ, file_actions=silence), 0)
        if words[0] == PROGRAM and os.waitstatus_to_exitcode(status) not in (0, 1):
            raise SystemExit(f"could not check: {' '.join(words)}")
        peak = max(peak, usage.ru_maxrss)
    return Timing(time.perf_counter() - start, peak / 1024)


def measure(commands: Sequence[Command], prepare: Callable[[], object] = lambda: None, budget: float = 2) -> Timing:
    """The median of as many runs as fit the budget, after one that is not counted unless it alone takes 20 s."""
    prepare()
    runs = [run_once(commands)]
    if runs[0].seconds < 20:
        runs.clear()
    while not runs or (sum(run.seconds for run in runs) < budget and len(runs) < 200):
        prepare()
        runs.append(run_once(commands))
    return Timing(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))


def evict(path: Path) -> None:
    """Drops the files' contents from the page cache, for a cold run."""
    for file in [path] if path.is_file() else path.rglob("*"):
        if file.is_file():
            descriptor = os.open(file, os.O_RDONLY)
            os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)
            os.close(descriptor)
