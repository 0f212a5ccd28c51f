"""The studies have one way to derive a scenario and one runner, and no code matches an error as text."""

import re
import unittest

from support import ROOT


def files_matching(pattern, folder, word=""):
    """The C files below `folder` whose code, without its comments, has the word and the pattern."""
    return {
        str(path.relative_to(ROOT / folder))
        for path in (ROOT / folder).rglob("*.[ch]")
        if word in (text := path.read_text()) and re.search(pattern, re.sub(r"(?s)/\*.*?\*/", "", text))
    }


class Seam(unittest.TestCase):
    def test_no_study_touches_a_scenarios_json(self):
        """One of the two exceptions is a sweep's own file, and the other takes secrets out of typed flags."""
        found = files_matching(
            r"\bcJSON|\bjson_(get|given|set|at|parse|add_event)\b|->(json|as_loaded)\b", "sim/study"
        )
        self.assertEqual(found, {"sweep/manifest.c", "flags/secrets.c"})

    def test_only_what_a_user_wrote_is_parsed(self):
        found = files_matching(r"\b(override_parse|document_override|document_parse)\(", "sim/study")
        self.assertEqual(found, {"compare/cases.c", "sweep/axis.c", "check/edits.c", "check/folder/team.c"})

    def test_one_runner_plays_every_run(self):
        """The check of a folder has threads too, but gives them whole services and not runs."""
        self.assertEqual(files_matching(r"\b(run_scenario|run_for_targets)\(", "sim/study"), {"runner.c"})
        self.assertEqual(
            files_matching(r"\b(g_thread_|pthread_)", "sim/study"), {"run_queue.c", "check/folder/folder.c"}
        )

    def test_no_code_matches_or_rewrites_the_message_of_an_error(self):
        text_function = (
            r"\b(str(str|n?cmp|r?chr|c?spn)|g_str(cmp0|split|rstr|_has_\w+|_equal|ing_new)|g_regex_\w+)"
        )
        found = files_matching(text_function + r"\([^;]*->message\b|->message (=|\+) ", "sim", "->message")
        self.assertEqual(found, {"engine/failure.c"})


if __name__ == "__main__":
    unittest.main()
