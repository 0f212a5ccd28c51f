"""Asks real releases for their settings and defaults."""

import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import maven
from toolchain import QUIET_JAVA, compile_java, conda_librdkafka, numbers_of, output_of

from defaults.reported import Reports

HERE = Path(__file__).resolve().parent
CLASSES = maven.CACHE / "defaults"
BATCH = 9  # releases for one Java process

# The last release of each line, and its first too from 3.0 on and wherever the table has a change.
KAFKA = """0.10.0.1 0.10.1.0 0.10.1.1 0.10.2.2 0.11.0.0 0.11.0.3 1.0.2 1.1.1 2.0.0 2.0.1 2.1.1 2.2.0 2.2.2
    2.3.0 2.3.1 2.4.1 2.5.0 2.5.1 2.6.3 2.7.2 2.8.2 3.0.0 3.0.2 3.1.0 3.1.2 3.2.0 3.2.3 3.3.0 3.3.2 3.4.0
    3.4.1 3.5.0 3.5.2 3.6.0 3.6.2 3.7.0 3.7.2 3.8.0 3.8.1 3.9.0 3.9.2 4.0.0 4.0.2 4.1.0 4.1.2 4.2.0 4.2.2
    4.3.0 4.3.2 4.4.0""".split()
CONDA_FORGE = "1.9.2 2.1.1 2.3.0 2.4.0 2.6.1 2.8.0 2.10.1 2.11.1 2.12.1 2.13.2 2.14.1".split()
DEBIAN = "2.0.2"
# For other lines, the library inside Confluent's Python client, with a Python that the wheel was built for.
WHEELS = {
    **dict.fromkeys(["1.0.1", "1.1.0", "1.2.0", "1.3.0", "1.4.2", "1.5.0", "1.6.1", "1.7.0", "1.8.2"], "37"),
    **dict.fromkeys(["2.2.0", "2.5.3", "2.15.0"], "311"),
}
# A broker has hundreds of settings. These are those of groups, and those that the table names besides.
BROKER_PREFIXES = (
    "group.",
    "offsets.",
    "broker.session.",
    "zookeeper.session.",
    "auto.leader.",
    "leader.imbalance.",
)


def library_in_wheel(release: str) -> Path:
    folder = maven.CACHE / f"wheel-{release}"
    if not any(folder.rglob("librdkafka*")):
        platforms = [f"--platform=manylinux{tag}_x86_64" for tag in ("1", "2010", "2014", "_2_28")]
        choice = ["--only-binary=:all:", f"--python-version={WHEELS[release]}", *platforms, "--no-deps"]
        output_of(
            sys.executable, "-m", "pip", "download", *choice, "-d", folder, f"confluent-kafka=={release}"
        )
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extractall(folder)
    return next(folder.rglob("librdkafka*"))


def library(release: str) -> str | Path:
    if release == DEBIAN:
        return "librdkafka.so.1"
    if release in WHEELS:
        return library_in_wheel(release)
    return conda_librdkafka(release) / "lib" / "librdkafka.so"


def jars(release: str) -> str:
    """A broker's jars hold the consumer of the same release too."""
    scala = "2.13" if numbers_of(release) >= (2, 4) else "2.11"
    return maven.classpath(f"org.apache.kafka:kafka_{scala}:{release}", maven.LOGGER)


def ask_kafka(releases: list[str]) -> str:
    given = "".join(f"{release} {jars(release)}\n" for release in releases)
    return output_of(*QUIET_JAVA, "-cp", CLASSES, "RealDefaults", given=given)


def ask_librdkafka(release: str) -> str:
    path = library(release)
    beside = {"LD_LIBRARY_PATH": str(Path(path).parent)} if release in WHEELS else {}
    return output_of(sys.executable, "-B", HERE / "rdkafka_defaults.py", path, release, **beside)


def ask_all() -> dict[str, Reports]:
    """A default is empty where the setting has none."""
    libraries = sorted([*CONDA_FORGE, DEBIAN, *WHEELS], key=numbers_of)
    compile_java([HERE / "RealDefaults.java"], CLASSES, "-Xlint:all", "-Werror")
    with ThreadPoolExecutor() as pool:
        batches = [KAFKA[first : first + BATCH] for first in range(0, len(KAFKA), BATCH)]
        answers = pool.map(ask_kafka, batches)
        text = "".join(map(ask_librdkafka, libraries)) + "".join(answers)
    families: dict[str, Reports] = {}
    for line in text.splitlines():
        family, release, setting = line.split(" ", 2)
        name, _, value = setting.partition("=")
        if family != "broker" or name.startswith(BROKER_PREFIXES):
            families.setdefault(family, {}).setdefault(release, {})[name] = value
    return families
