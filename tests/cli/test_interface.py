"""Whatever a script could rest on in a release is still there: flags, exit codes, JSON keys, CSV columns.

interface/VERSION.json is what `test_interface.py --record` printed for that release, and is never remade.
"""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import NO_PICTURES, PROGRAM, ROOT, SANITIZED

SMALL_DEPLOY = "deploy --set count=3 --set partitions=6 --set rate=10"
SWEEP = "sweep crash --vary count=2,3 --runs 2 --slo 'duplicates<=1e6' --json"
USES = [
    "list --json",
    "run sticky-duplicate --json --out out",
    "run crash --slo 'rebalances<=0' --json",
    f"run {SMALL_DEPLOY} --json --out out",
    "run autoscaler --set duration=10m --json --out out",
    "run crash --set no.such.key=1",
    "compare crash --case 'a:' --case 'b: count=4' --runs 2 --slo 'duplicates<=1e6' --json --out out",
    f"protocols {SMALL_DEPLOY} --runs 2 --json --out out",
    f"{SWEEP} --out out",
    f"{SWEEP} --shard 0/1 --out shard",
    "merge shard --json --out out",
    "plan crash --find count=2:4 --slo 'latency_p99_s<=60' --runs 2 --json --out out",
    "plan crash --find session.timeout.ms=10s:20s:10s --slo 'rebalances<=0' --runs 2 --json",
    "hunt sound-group --runs 5 --json --out out",
    "hunt sound-group --set client=2.2.2 --set partition.assignment.strategy=StickyAssignor --json --out out",
    "check poll-timeout-livelock --json --out out",
    "check samples/application.yml --set count=2 --json",
    "import samples/application.yml --json",
    "list 'Attempt to heartbeat failed since group is rebalancing' --json",
    "run crash --slo '99% within 60s per 1m' --from 50s --to 80s --step 1s --json --out out",
    "capacity crash --set rate=10 --slo '99% within 60s' --zones 3 --runs 1 --json --out out",
    "tune crash-defaults --set rate=10 --slo '99% within 20s' --pin commit --runs 3 --json --out out",
    "diagnose example/incident --json --out out",
    "calibrate example/burst.json --lag example/lag.csv --fit processing=30ms:45ms --json --out out",
]
KINDS = {str: "text", int: "number", float: "number", bool: "flag", list: "list", dict: "object"}
# The keys in these depend on how a run went, or are a scenario's, which other tests hold.
OPAQUE = {"final_assignment", "offsets", "errors", "removals", "settings", "scenario", "found", "assumed"}
OPAQUE |= {"fitted_scenario", "studied", "before", "after"}
# A study gives the same figures for each metric, and the metrics' own names are held in a run's summary.
FOR_EACH_METRIC = {"metrics", "differences"}


def keys_of(value, path=""):
    """Each key's path and kind."""
    if value is None:
        return
    yield f"{path}: {KINDS[type(value)]}"
    name = path.rpartition("/")[2]
    if isinstance(value, dict) and name not in OPAQUE:
        for key, member in value.items():
            yield from keys_of(
                member, f"{path}/{'*' if name in FOR_EACH_METRIC and path != '/metrics' else key}"
            )
    elif isinstance(value, list):
        for item in value:
            yield from keys_of(item, f"{path}/*")


def facts_of_file(path):
    lines = path.read_text().splitlines()
    if path.suffix == ".csv":
        return {lines[0]}
    if path.suffix == ".jsonl":
        return {key for event in map(json.loads, lines) for key in keys_of(event, event["event"])}
    return set(keys_of(json.loads(path.read_text())))


def observe(use, folder):
    """By output, what one command gives."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    done = subprocess.run(
        [PROGRAM, *shlex.split(use)], cwd=folder, env=NO_PICTURES, capture_output=True, text=True
    )
    outputs = {"exit": {str(done.returncode)}}
    if use.endswith("--help"):
        flags = re.findall(r"(?m)^  (?:(-\w), )?(--[\w-]+)", done.stdout)
        outputs["flags"] = {flag for pair in flags for flag in pair if flag}
    elif "--json" in use:
        outputs["stdout"] = set(keys_of(json.loads(done.stdout)))
    for path in sorted((folder / "out").glob("*")):
        if path.stem in OPAQUE or re.match("case-.*json|condition-", path.name):
            outputs[path.name] = {"written"}
        elif path.suffix == ".json" and path.read_text() == done.stdout:
            outputs[path.name] = {"as printed"}
        elif path.suffix in (".json", ".jsonl", ".csv"):
            outputs[path.name] = facts_of_file(path)
    return outputs


def observe_all(uses):
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(ROOT / "tests" / "import" / "samples", Path(name) / "samples")
        shutil.copytree(ROOT / "docs" / "example", Path(name) / "example")
        return {use: observe(use, Path(name)) for use in uses}


def record():
    usage = subprocess.run([PROGRAM, "--help"], capture_output=True, text=True).stdout
    helps = [f"{name} --help" for name in dict.fromkeys(re.findall(r"(?m)^  rebalsim ([a-z]+) ", usage))]
    print(json.dumps(observe_all(helps + USES), indent=1, default=sorted))


@unittest.skipIf(SANITIZED, "other tests run these commands under the sanitizers")
class Interface(unittest.TestCase):
    def test_nothing_that_was_released_is_gone(self):
        releases = sorted((Path(__file__).parent / "interface").glob("*.json"))
        self.assertTrue(releases)
        records = {path: json.loads(path.read_text()) for path in releases}
        today = observe_all(dict.fromkeys(use for released in records.values() for use in released))
        for path, released in records.items():
            for use, outputs in released.items():
                for name, facts in outputs.items():
                    with self.subTest(path.stem, use=use, output=name):
                        self.assertIn(name, today[use])
                        if name.endswith(".csv"):
                            [columns], [columns_today] = csv.reader(facts), csv.reader(today[use][name])
                            self.assertEqual(columns_today[: len(columns)], columns)
                        else:
                            self.assertEqual(set(facts) - today[use][name], set())


if __name__ == "__main__":
    if sys.argv[1:] == ["--record"]:
        record()
    else:
        unittest.main()
