"""The reference results in results/ are what the program gives today.

The tables are played again. The pictures take minutes, so they are held to a digest of the pinned
results instead; `scripts/results --check` plays those too.
"""

import json
import re
import runpy
import types
import unittest

from support import ROOT, SANITIZED

script = types.SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "results")))
PAGE = script.PAGE.read_text()
REMAKE = "run scripts/results, and check the text of results/README.md against the new figures"


class ReferenceResults(unittest.TestCase):
    maxDiff = None

    @unittest.skipIf(SANITIZED, "the figures are the same, and slow to come")
    def test_each_table_is_what_the_program_answers(self):
        for study in script.STUDIES:
            with self.subTest(study.name):
                self.assertEqual(PAGE[script.place_of_table(study, PAGE)], script.table(study), REMAKE)

    def test_the_page_has_no_table_that_the_script_does_not_make(self):
        self.assertEqual(len(re.findall(r"(?m)^\| ---", PAGE)), len(script.STUDIES))

    def test_the_pictures_were_made_from_the_pinned_model(self):
        self.assertEqual(
            json.loads(script.DIGESTS.read_text())["sources"], script.digest_of_sources(), REMAKE
        )

    def test_the_folder_holds_just_the_pictures_that_the_script_makes_and_the_page_shows(self):
        made = [name for study in script.STUDIES for name in study.pictures]
        self.assertCountEqual(re.findall(r"!\[.*?\]\((.*?)\)", PAGE), made)
        kept = [path.name for path in script.RESULTS.iterdir()]
        self.assertCountEqual(kept, [*made, "README.md", "digests.json", "sizing.json"])


if __name__ == "__main__":
    unittest.main()
