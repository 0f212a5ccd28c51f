"""The outside tools that the checks against real Kafka share."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import maven

BUILD = Path(__file__).resolve().parents[2] / "build"
CONDA_FORGE = ["--override-channels", "--channel", "conda-forge"]
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]  # quick to start
QUIET_JAVA = [*JAVA, "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"]


def numbers_of(release: str) -> tuple[int, ...]:
    return tuple(int(part) for part in release.split(".") if part.isdigit())


def output_of(*command: str | Path, given: str = "", **environment: str) -> str:
    return subprocess.run(
        command, input=given, capture_output=True, text=True, check=True, env=os.environ | environment
    ).stdout


def describe(failure: Exception) -> str:
    if isinstance(failure, subprocess.CalledProcessError):
        return f"{failure.cmd[0]} failed:\n{failure.stdout or ''}{failure.stderr or ''}"
    return str(failure)


def built_program(target: str) -> Path:
    output_of("ninja", "-C", BUILD, target)
    return BUILD / target


def compile_java(sources: Iterable[Path], classes: Path, *options: str) -> None:
    classes.mkdir(parents=True, exist_ok=True)
    output_of("javac", "-J-XX:TieredStopAtLevel=1", *options, "-d", classes, *sources)


def conda_librdkafka(release: str) -> Path:
    """The prefix under which it is installed."""
    prefix = maven.CACHE / f"librdkafka-{release}"
    if not (prefix / "lib" / "librdkafka.so").exists():
        output_of("micromamba", "create", "--yes", "-p", prefix, *CONDA_FORGE, f"librdkafka=={release}")
    return prefix


def exit_with(main: Callable[[list[str]], int]) -> None:
    try:
        sys.exit(main(sys.argv[1:]))
    except (maven.Unavailable, subprocess.CalledProcessError, OSError) as failure:
        print(f"conformance: {describe(failure)}", file=sys.stderr)
        sys.exit(3)
