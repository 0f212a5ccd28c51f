"""Assumed values, and the other commands on a user's own file."""

import json
import re
import unittest

from importing import SAMPLES, ImportTest, sample
from support import ROOT, sets

FILE = SAMPLES / "consumer.properties"


class Assumed(ImportTest):
    def test_each_comes_with_a_set_that_ends_it(self):
        got = self.samples("application.yml deployment.yaml")
        self.assertEqual(got.scenario["warmup"], "1m")
        keys = [
            line.split("--set ")[1].split("=")[0] for line in got.stderr.splitlines() if ": assumed: " in line
        ]
        self.assertEqual(len(keys), 6)
        for key, (place, value) in zip(keys, got.assumed.items(), strict=True):
            after = self.samples("application.yml deployment.yaml", "--set", f"{key}={json.dumps(value)}")
            self.assertEqual(set(got.assumed) - set(after.assumed), {place})

    def test_a_saved_import_still_knows_them(self):
        scenario = self.samples("consumer.properties").scenario
        self.assertIn(
            "count=3, processing=5ms, partitions=12, rate=50;",
            self.json("run", self.write(scenario))["warnings"][0],
        )
        scenario["topics"]["events"]["rate"] = 20
        done = self.rebalsim("run", self.write(scenario), *sets("consumers/app/count=2", "client=3.9"))
        self.assertIn("assumed: processing=5ms, partitions=12;", done.stderr)

    def test_the_assumed_work_fits_a_stated_rate(self):
        table = "TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\nt 0 0 {0} 0\nt 1 0 {1} 0\nt 2 0 {1} 0\n"
        got = self.imported(
            {"a.txt": table.format(0, 0), "b.txt": table.format(2000, 10)}, "--interval", "1s"
        )
        self.assertEqual(got.app["processing"], "200us")


class Direct(ImportTest):
    def test_a_file_runs_as_its_import_does(self):
        flags = ["--profile", "prod", "--env", "POLL_RECORDS=3"]
        saved = self.write(self.samples("application.yml", *flags).scenario)
        self.assertEqual(
            self.json("run", "application.yml", *flags)["fingerprint"], self.json("run", saved)["fingerprint"]
        )
        self.assertIn("are for files that are imported", self.rebalsim("run", saved, *flags, status=2).stderr)

    def test_every_study_takes_one_and_names_what_is_assumed(self):
        for command in [
            ["compare", "--case", "a: count=2", "--case", "b: count=3"],
            ["sweep", "--vary", "count=2,3"],
            ["plan", "--find", "count=2:3", "--slo", "duplicates<=0"],
        ]:
            done = self.rebalsim(
                command[0], FILE, *command[1:], "--runs", 1, "--share", "1%", *sets("duration=70s")
            )
            self.assertIn("assumed: client=4.3.2, processing=5ms", done.stderr)

    def test_standard_input_is_known_by_its_content(self):
        for name in [
            "application.yml",
            "consumer.properties",
            "client.log",
            "describe.txt",
            "deployment.yaml",
        ]:
            self.assertIn('"name": "billing"', self.rebalsim("import", "-", input=sample(name)).stdout)

    def test_files_of_no_form(self):
        self.assertIn("none of the forms", self.refused({"notes.txt": "hello"}))
        self.assertIn("a scenario already", self.refused({"s.json": self.rebalsim("show", "crash").stdout}))
        self.assertIn("save it as UTF-8", self.refused({"a.yml": sample("application.yml").encode("utf-16")}))

    def test_every_note_is_in_the_manual(self):
        source = "".join(path.read_text() for path in (ROOT / "sim" / "import").rglob("*.c"))
        ids = set(re.findall(r'(?:REMARK|WARNING|REFUSAL)\(\s*"([a-z-]+)"|"([a-z-]+)",\s*NOTE_', source))
        self.assertGreater(len(ids), 15)
        for id in ids:
            self.assertIn(f"`{''.join(id)}`", (ROOT / "docs" / "import.md").read_text())


if __name__ == "__main__":
    unittest.main()
