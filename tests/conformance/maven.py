"""Fetches released jars with Maven. They stay in the user's Maven repository."""

import fcntl
import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(__file__).resolve().parents[2] / "build-conformance"
LOGGER = "org.slf4j:slf4j-simple:1.7.36"
FRAMEWORKS = ("org.apache.kafka:connect-runtime:4.3.2", "org.springframework.kafka:spring-kafka:3.3.16")
CLASSPATH_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.1.2:build-classpath"


class Unavailable(Exception):
    """Maven could not supply a release."""


def project(artifacts: tuple[str, ...]) -> str:
    dependencies = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>".format(
            *artifact.split(":")
        )
        for artifact in artifacts
    )
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>rebalsim</groupId><artifactId>jars</artifactId>"
        f"<version>0</version><dependencies>{dependencies}</dependencies></project>"
    )


def resolve(artifacts: tuple[str, ...]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "pom.xml").write_text(project(artifacts))
        command = ["mvn", "--batch-mode", "--quiet", CLASSPATH_GOAL, "-Dmdep.outputFile=classpath"]
        quick_start = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 " + os.environ.get("MAVEN_OPTS", "")}
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, env={**os.environ, **quick_start}
        )
        if done.returncode != 0:
            errors = [line for line in done.stdout.splitlines() if "ERROR" in line] or [done.stderr.strip()]
            raise Unavailable(f"Maven cannot fetch {', '.join(artifacts)}: {errors[0]}")
        return (Path(folder) / "classpath").read_text().strip()


def classpath(*artifacts: str) -> str:
    """The jars of each `group:artifact:version` and of all that it needs, joined as Java wants them."""
    CACHE.mkdir(exist_ok=True)
    saved = CACHE / f"classpath-{hashlib.sha256(' '.join(artifacts).encode()).hexdigest()[:16]}"
    with saved.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        jars = file.read()
        if not all(jar and Path(jar).exists() for jar in jars.split(os.pathsep)):
            jars = resolve(artifacts)
            file.truncate(0)
            file.write(jars)
        return jars


def client_jars(release: str) -> str:
    """kafka-clients of an exact release, such as 3.9.1, with a logger that writes to standard error."""
    return classpath(f"org.apache.kafka:kafka-clients:{release}", LOGGER)


def spring_jars(release: str, client: str) -> str:
    """spring-kafka and kafka-clients of exact releases, with the same logger."""
    spring = f"org.springframework.kafka:spring-kafka:{release}"
    return classpath(spring, f"org.apache.kafka:kafka-clients:{client}", LOGGER)


def connect_jars(release: str) -> str:
    """A worker of Kafka Connect of an exact release, with the same logger."""
    return classpath(f"org.apache.kafka:connect-runtime:{release}", LOGGER)


def framework_jars() -> str:
    """All that the programs for Spring and Connect are compiled against."""
    return classpath(*FRAMEWORKS)


def broker_jars(release: str) -> str:
    """A whole broker of an exact release, with the same logger."""
    return classpath(f"org.apache.kafka:kafka_2.13:{release}", LOGGER)


if __name__ == "__main__":
    print(framework_jars() if sys.argv[1] == "frameworks" else broker_jars(sys.argv[1]))
