"""The shape of the source, and the manual against the program."""

import re
import subprocess
import unittest
from pathlib import Path

from support import PROGRAM, ROOT, ProgramTest

# A folder may include from itself and from those on lower lines.
LAYERS = [
    ["cli"],
    ["report"],
    ["study"],
    ["import", "run"],
    ["model", "observe"],
    ["scenario", "assign", "trace"],
    ["kafka", "records"],
    ["engine"],
]
MODEL_LAYERS = ["ops", "app", "client", "broker"]


def includes():
    for path in (ROOT / "sim").rglob("*.[ch]"):
        for included in re.findall(r'#include "(.*)"', path.read_text()):
            yield path.relative_to(ROOT / "sim").parts, included.split("/")


class Source(unittest.TestCase):
    def test_includes_point_downward(self):
        height = {name: -line for line, names in enumerate(LAYERS) for name in names}
        for source, included in includes():
            self.assertTrue(
                source[0] == included[0] or height[included[0]] < height[source[0]], (source, included)
            )
            self.assertNotEqual((source[0], included[0]), ("report", "run"), source)
            if source[1] in MODEL_LAYERS and included[1] in MODEL_LAYERS:
                self.assertGreaterEqual(
                    MODEL_LAYERS.index(included[1]), MODEL_LAYERS.index(source[1]), source
                )

    def test_only_kafka_knows_release_numbers(self):
        for path in (ROOT / "sim").rglob("*.[ch]"):
            if path.parent.name != "kafka":
                self.assertNotRegex(path.read_text(), r"\b(RELEASE4?|RDKAFKA)\(", path)

    def test_the_model_asks_only_for_behaviours(self):
        for path in [*(ROOT / "sim" / "model").rglob("*.[ch]"), *(ROOT / "sim" / "assign").glob("*.[ch]")]:
            self.assertNotRegex(path.read_text(), r"\brelease_is_|\brelease ([<>]=?|[=!]=) ", path)


class Manual(ProgramTest):
    def test_the_settings_page_is_what_the_table_gives(self):
        page = subprocess.run(
            [Path(PROGRAM).with_name("settings-page")], capture_output=True, text=True
        ).stdout
        self.assertEqual((ROOT / "docs" / "settings.md").read_text(), page)

    def test_every_metric_is_described(self):
        page = (ROOT / "docs" / "results.md").read_text()
        for name in self.json("run", "sticky-duplicate")["metrics"]:
            self.assertIn(f"`{name}`", page)

    def test_every_scenario_is_in_the_guide_to_failures(self):
        page = (ROOT / "docs" / "failures.md").read_text()
        for item in self.json("list")["scenarios"]:
            self.assertRegex(page, f"[` ]{item['name']}`")


if __name__ == "__main__":
    unittest.main()
