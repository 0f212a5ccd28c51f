"""The shape of the source, and the manual against the program."""

import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from support import PROGRAM, ROOT, ProgramTest

# A folder may include from itself and from those on lower lines.
LAYERS = [
    ["cli"],
    ["report"],
    ["study"],
    ["diagnose"],
    ["import", "run"],
    ["model", "observe"],
    ["scenario", "assign", "trace"],
    ["kafka", "records", "metric"],
    ["engine"],
]
MODEL_LAYERS = ["ops", "app", "fast_forward", "client", "broker"]
MOST_FILES_IN_A_ROOM = 20
SOURCES = {path.relative_to(ROOT / "sim"): path.read_text() for path in (ROOT / "sim").rglob("*.[ch]")}


def includes():
    for path, text in SOURCES.items():
        for included in re.findall(r'#include "(.*)"', text):
            yield path.parts, included.split("/")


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

    def test_observers_and_the_story_need_no_scenario(self):
        """Only the optional accounting of records may know the scenario."""
        for source, included in includes():
            path, header = "/".join(source), "/".join(included)
            if re.match("observe/(?!records/)|report/story/|report/plot/timeline", path):
                self.assertNotRegex(header, "^(scenario|observe/records)/", path)

    def test_only_its_list_names_a_loop_or_a_family(self):
        lists = {"app": "loops", "client": "families"}
        # A driver that serves several families offers them these two headers.
        offered = [["generic", "library.h"], ["generic", "python.h"]]
        for source, included in includes():
            if source[:2] == ("model", "client") and list(included[2:]) in offered:
                continue
            if len(included) == 4 and included[0] == "model" and included[1] in lists:
                self.assertIn(list(source[:3]), (included[:3], ["model", included[1], lists[included[1]]]))

    def test_a_room_can_be_taken_in_at_a_glance(self):
        sizes = Counter(path.parent for path in SOURCES if path.suffix == ".c")
        self.assertEqual({room: size for room, size in sizes.items() if size > MOST_FILES_IN_A_ROOM}, {})

    def test_a_header_or_a_file_without_one_opens_with_what_it_is_for(self):
        described = [path for path in SOURCES if path.suffix == ".h" or path.with_suffix(".h") not in SOURCES]
        self.assertEqual([str(path) for path in described if not SOURCES[path].startswith("/* ")], [])

    def test_no_two_types_share_a_name(self):
        definition = re.compile(r"^(?:typedef )?(?:struct|enum|union) (\w+) \{", re.MULTILINE)
        names = Counter(name for text in SOURCES.values() for name in definition.findall(text))
        self.assertEqual([name for name, count in names.items() if count > 1], [])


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
