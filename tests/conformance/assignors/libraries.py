"""The libraries other than Kafka's own: which of their assignors are tried, and how each is run."""

import functools
import os
import sys
from pathlib import Path

import maven
from defaults.real import library as librdkafka
from toolchain import output_of

HERE = Path(__file__).resolve().parent
POSITIONAL = ["range", "roundrobin"]
ALL_FOUR = [*POSITIONAL, "sticky", "cooperative-sticky"]

# Both sides of every change that a family's behaviours name for the assignors. go/go.mod has the Go releases.
RELEASES = {
    "librdkafka-1.2.0": ["range"],
    "librdkafka-1.3.0": ["range"],
    "librdkafka-1.6.1": ["roundrobin", "cooperative-sticky"],
    "librdkafka-1.7.0": ["cooperative-sticky"],
    "librdkafka-2.0.2": ["cooperative-sticky"],
    "librdkafka-2.2.0": ["cooperative-sticky"],
    "librdkafka-2.5.3": ["cooperative-sticky"],
    "librdkafka-2.6.1": ["cooperative-sticky"],
    "librdkafka-2.15.0": [*POSITIONAL, "cooperative-sticky"],
    "sarama-1.62.0": ALL_FOUR,
    "franz-go-1.22.4": ALL_FOUR,
    "kafka-go-0.4.51": POSITIONAL,
    "kafkajs-2.2.4": ["RoundRobinAssigner"],
    "aiokafka-0.15.0": [*POSITIONAL, "sticky"],
    "kafka-python-2.2.15": [*POSITIONAL, "sticky"],
    "kafka-python-2.3.3": [*POSITIONAL, "sticky"],
    "kafka-python-3.0.13": ALL_FOUR,
}


def varies(assignor: str, release: str) -> bool:
    """Whether two runs can differ, because the assignor goes through a Go map or a Python set."""
    return "sticky" in assignor and not release.startswith("librdkafka")


@functools.cache
def go_leader() -> Path:
    program = maven.CACHE / "assignors" / "go-leader"
    output_of("go", "-C", HERE / "go", "vet", CGO_ENABLED="0")
    output_of("go", "-C", HERE / "go", "build", "-o", program, CGO_ENABLED="0")
    return program


def command_of(release: str) -> list[str]:
    """It fetches or builds what the command needs."""
    name, _, version = release.rpartition("-")
    folder = maven.CACHE / "assignors" / release
    python = [sys.executable, "-B", "-m"]
    if name == "librdkafka":
        path = Path(librdkafka(version))
        beside = [f"LD_LIBRARY_PATH={path.parent}"] * path.is_absolute()
        return ["env", *beside, *python, "assignors.rdkafka_leader", str(path)]
    if name == "kafkajs":
        if not (folder / "node_modules" / name).exists():
            output_of(
                "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", f"{name}@{version}"
            )
        return ["env", f"NODE_PATH={folder / 'node_modules'}", "node", str(HERE / "kafkajs_leader.js")]
    if name in ("aiokafka", "kafka-python"):
        if not folder.exists():
            output_of(sys.executable, "-m", "pip", "install", "--target", folder, f"{name}=={version}")
        return ["env", f"PYTHONPATH={folder}{os.pathsep}{HERE.parent}", *python, "assignors.python_leader"]
    return [str(go_leader())]


def assign(command: list[str], cases: list[str], run: int = 0) -> list[str]:
    """A program may end after a case that hangs, and is then started again. `run` seeds Python's hashes."""
    results: list[str] = []
    while len(results) < len(cases):
        given = "".join(f"{case}\n" for case in cases[len(results) :])
        results += output_of(*command, given=given, PYTHONHASHSEED=str(run)).splitlines()
        if len(results) < len(cases) and results[-1:] != ["hangs"]:
            raise OSError(f"{command[-1]} ended at this case: {cases[len(results)]}")
    return results
