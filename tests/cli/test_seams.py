"""A client family is one folder and one line of a list: no other code knows of it."""

import re
import unittest

from support import ROOT

SIM = ROOT / "sim"
LIST = SIM / "model" / "client" / "families" / "families.c"
FOLDERS = sorted(path.parent for path in (SIM / "model" / "client").glob("*/family.c"))
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""", re.DOTALL)


def code_of(path):
    """The text without its comments. Strings stay, since a message must not name a family either."""
    return COMMENT_OR_LITERAL.sub(lambda match: match.group(1) or " ", path.read_text())


def sources_outside(*places):
    for path in sorted([*SIM.rglob("*.[ch]"), *(ROOT / "tools").glob("*.[ch]")]):
        if path not in places and path.parent not in places:
            yield path


def names_of(folder):
    """Its folder, what it declares, its name in a sentence, and the names of its releases."""
    descriptor = code_of(folder / "family.c")
    declared = re.findall(r"extern const [\w ]+ (\w+)", "".join(map(code_of, folder.glob("*.h"))))
    spellings = re.search(r"SPELLINGS\[.*?\] = \{(.*?)\};", descriptor, re.DOTALL)
    names = [
        f"client/{folder.name}/",
        re.search(r'\.name = "(?:the )?(.*?)"', descriptor).group(1),
        *declared,
    ]
    # Without spellings it goes by its language's name, which other code needs for that language's own ways.
    return names + ([folder.name, *re.findall(r'"(.*?)"', spellings.group(1))] if spellings else [])


class Families(unittest.TestCase):
    def test_each_folder_is_in_the_list(self):
        listed = re.findall(r"&(\w+)_FAMILY", code_of(LIST))
        self.assertGreater(len(listed), 1)
        self.assertCountEqual([name.lower() for name in listed], [folder.name for folder in FOLDERS])

    def test_no_other_code_names_a_family(self):
        for folder in FOLDERS:
            names = re.compile("|".join(map(re.escape, names_of(folder))), re.IGNORECASE)
            self.assertRegex(code_of(folder / "family.c"), names)
            for path in sources_outside(folder, LIST):
                # One family's text may say how it differs from another.
                code = code_of(path)
                found = names.search(
                    re.sub(r'(?<!#include )"(?:\\.|[^"\\])*"', "", code) if path.parent in FOLDERS else code
                )
                self.assertIsNone(found, path)

    def test_only_kafka_and_the_families_know_version_numbers(self):
        for path in sources_outside(SIM / "kafka", *FOLDERS):
            self.assertIsNone(re.search(r"\b(VERSION4?|FROM|BEFORE)\(|[.>]version\b", code_of(path)), path)

    def test_the_drivers_ask_only_for_behaviours(self):
        drivers = [
            path for folder in FOLDERS for path in folder.glob("*.c") if "Client *" in path.read_text()
        ]
        self.assertGreater(len(drivers), len(FOLDERS))
        for path in drivers:
            self.assertIsNone(re.search(r"\bVERSION4?\(|[.>]version\b", code_of(path)), path)


if __name__ == "__main__":
    unittest.main()
