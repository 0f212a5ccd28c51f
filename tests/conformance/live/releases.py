"""Fetches the releases that a scenario names, and builds the harness's programs against them."""

import functools
import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import maven
from toolchain import CONDA_FORGE, JAVA, compile_java, conda_librdkafka, numbers_of, output_of

from . import libraries, spring
from .programs import PROGRAMS, built
from .scenario import Json, is_connect, is_librdkafka, is_spring, library_of

CONNECTORS = "META-INF/services/org.apache.kafka.connect.sink.SinkConnector"  # by which Connect finds one
JAVA_OPTIONS = [
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSZ",
]


def system_librdkafka() -> str:
    return output_of("pkg-config", "--modversion", "rdkafka").strip()


def nearest_in_line(release: str, fetch: Callable[[str], str]) -> str:
    line, _, patch = release.rpartition(".")
    failures = []
    for earlier in range(int(patch), -1, -1):
        try:
            fetch(f"{line}.{earlier}")
            return f"{line}.{earlier}"
        except maven.Unavailable as failure:
            failures.append(failure)
    raise failures[0]


def nearest_librdkafka(release: str) -> str:
    """The oldest that is not older, or else the newest."""
    system = system_librdkafka()
    if release == system or (maven.CACHE / f"librdkafka-{release}" / "lib" / "librdkafka.so").exists():
        return release
    offered = {system}
    if shutil.which("micromamba"):
        found = json.loads(output_of("micromamba", "search", "--json", *CONDA_FORGE, "librdkafka"))
        offered |= {package["version"] for package in found["result"]["pkgs"]}
    else:
        print("conformance: without micromamba, only the system's librdkafka can be had", file=sys.stderr)
    plain = sorted((each for each in offered if each.replace(".", "").isdigit()), key=numbers_of)
    same_line = [each for each in plain if numbers_of(each)[:2] == numbers_of(release)[:2]]
    choices = same_line or plain
    return next((each for each in choices if numbers_of(each) >= numbers_of(release)), choices[-1])


@functools.cache
def obtainable(kind: str, release: str) -> str:
    if kind == "broker":
        taken = nearest_in_line(release, maven.broker_jars)
    elif library_of({"client": release}):
        taken = release
    elif is_librdkafka({"client": release}):
        taken = "librdkafka-" + nearest_librdkafka(release.removeprefix("librdkafka-"))
    else:
        taken = nearest_in_line(release, maven.client_jars)
    if taken != release:
        print(f"conformance: {kind} {release} cannot be had; playing and simulating {taken}", file=sys.stderr)
    return taken


def substitute(scenario: Json) -> bool:
    """Writes in the releases that can be had, so that both sides play the same. Says if any is another."""
    cluster, before = scenario["cluster"], json.dumps(scenario)
    cluster["version"] = obtainable("broker", cluster["version"])
    for fields in [*scenario["consumers"].values(), *(e.get("set", {}) for e in scenario.get("events", []))]:
        if fields.get("client", cluster["version"]) != cluster["version"]:
            fields["client"] = obtainable("client", fields["client"])
        if is_spring(fields):
            fields["framework"] = f"spring-{spring.release_of(fields)}"
    return json.dumps(scenario) != before


def java_command(broker: str, jars: str, heap: str) -> list[str]:
    sources = sorted(PROGRAMS.glob("*.java"))
    options = ["-proc:none", "-cp", maven.broker_jars(broker)]
    classes = built("java", sources, lambda folder: compile_java(sources, folder, *options))
    return [*JAVA, *JAVA_OPTIONS, f"-Xmx{heap}", "-cp", f"{classes}{os.pathsep}{jars}"]


@functools.cache
def broker_command(release: str) -> list[str]:
    return java_command(release, maven.broker_jars(release), "768m")


@functools.cache
def framework_command(folder: str, jars: str, program: str) -> list[str]:
    """Each is compiled once, and then runs on the jars of any release."""
    shared = [PROGRAMS / f"{name}.java" for name in ("Clock", "Part", "Retries")]
    sources = [*shared, *sorted((PROGRAMS / folder).glob("*.java"))]

    def build(classes: Path) -> None:
        compile_java(sources, classes, "-proc:none", "-cp", maven.framework_jars())
        (classes / CONNECTORS).parent.mkdir(parents=True)
        (classes / CONNECTORS).write_text("Sink\n")

    return [
        *JAVA,
        *JAVA_OPTIONS,
        "-Xmx64m",
        "-cp",
        f"{built(folder, sources, build)}{os.pathsep}{jars}",
        program,
    ]


def member_command(spec: Json, broker: str) -> list[str]:
    if library_of(spec):
        return libraries.command(spec["client"])
    if is_spring(spec):
        jars = maven.spring_jars(spring.release_of(spec), spec["client"])
        return framework_command("spring", jars, "SpringMember")
    if is_connect(spec):
        return framework_command("connect", maven.connect_jars(spec["client"]), "ConnectMember")
    return loop_command(spec["client"], broker)


@functools.cache
def loop_command(client: str, broker: str) -> list[str]:
    if not is_librdkafka({"client": client}):
        jars = maven.broker_jars(broker) if client == broker else maven.client_jars(client)
        return [*java_command(broker, jars, "64m"), "Member"]
    release = client.removeprefix("librdkafka-")
    flags = output_of("pkg-config", "--cflags", "--libs", "glib-2.0").split()
    if release != system_librdkafka():
        prefix = conda_librdkafka(release)
        flags += [f"-I{prefix}/include", f"{prefix}/lib/librdkafka.so", f"-Wl,-rpath,{prefix}/lib"]
    else:
        flags += ["-lrdkafka"]
    source = PROGRAMS / "member.c"
    folder = built(
        f"member-{client}",
        [source],
        lambda out: output_of("cc", "-O2", str(source), "-o", f"{out}/member", *flags),
    )
    return [str(folder / "member")]
