"""Every built-in scenario gives the results that are on record, so that no result changes unnoticed.

`scripts/renew-pinned` records them afresh, after a change that is meant to alter them.
"""

import json
import subprocess
import sys
import unittest

from support import PROGRAM, ROOT, SAMPLED

RECORD = ROOT / "tests" / "cli" / "pinned.jsonl"
MODES = {"fast-forward": [], "exact": ["--exact"]}
RUNS = [
    (name, mode)
    for name in sorted(path.stem for path in (ROOT / "scenarios").glob("*.json"))
    for mode in MODES
]


def play(name, mode):
    done = subprocess.run([PROGRAM, "run", name, "--json", *MODES[mode]], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise AssertionError(f"{name} ({mode}) ended with status {done.returncode}: {done.stderr}")
    summary = json.loads(done.stdout)
    return {"scenario": name, "mode": mode, "fingerprint": summary["fingerprint"]} | summary["metrics"]


def renew():
    RECORD.write_text("".join(json.dumps(play(*run), separators=(",", ":")) + "\n" for run in RUNS))


class Pinned(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        rows = map(json.loads, RECORD.read_text().splitlines())
        self.recorded = {(row["scenario"], row["mode"]): row for row in rows}

    def test_every_scenario_is_on_record_in_both_modes(self):
        self.assertCountEqual(self.recorded, RUNS, "scripts/renew-pinned makes the record")

    def test_the_fingerprint_and_the_metrics_are_those_on_record(self):
        # The optimised build plays them all. A sample shows that the other build gives the same results.
        for run in RUNS[::13] if SAMPLED else RUNS:
            with self.subTest(run):
                self.assertEqual(play(*run), self.recorded[run], "if that is meant, run scripts/renew-pinned")


if __name__ == "__main__":
    renew() if sys.argv[1:] == ["--renew"] else unittest.main()
