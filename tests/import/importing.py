"""Imports files as a user would."""

import json
import re
from pathlib import Path

from support import ProgramTest

SAMPLES = Path(__file__).resolve().parent / "samples"
ASSIGNORS = "org.apache.kafka.clients.consumer."


def sample(name):
    return (SAMPLES / name).read_text()


class Imported:
    def __init__(self, done):
        self.stderr = done.stderr
        self.scenario = json.loads(done.stdout)
        self.app = self.scenario["consumers"]["app"]
        self.config = self.app["config"]
        self.topics = self.scenario["topics"]
        self.assumed = self.scenario.get("assumed", {})
        self.events = self.scenario.get("events", [])
        self.notes = [
            (int(line or 0), id)
            for line, id in re.findall(r"(?m)^\S+ \w+: [^:]+:(\d*).*\[(\S+)\]$", done.stderr)
        ]


class ImportTest(ProgramTest):
    """`files` maps names to texts."""

    def save(self, files):
        for name, text in files.items():
            (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return list(files)

    def imported(self, files, *flags, **options):
        return Imported(self.rebalsim("import", *self.save(files), *flags, **options))

    def samples(self, names, *flags):
        return self.imported({name: sample(name) for name in names.split()}, *flags)

    def refused(self, files, *flags):
        done = self.rebalsim("import", *self.save(files), *flags, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr
