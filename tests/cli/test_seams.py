"""A client family is one folder and one line of a list: no other code knows of it."""

import re
import unittest
from functools import cache

from support import ROOT

SIM = ROOT / "sim"
LIST = SIM / "model" / "client" / "families" / "families.c"
DESCRIPTORS = {
    path.parent: path
    for path in (SIM / "model" / "client").glob("*/*.c")
    if re.search(r"^const ClientFamily \w+ = ", path.read_text(), re.MULTILINE)
}
FOLDERS = sorted(DESCRIPTORS)
SOURCES = sorted([*SIM.rglob("*.[ch]"), *(ROOT / "tools").glob("*.[ch]")])
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""", re.DOTALL)


@cache
def text_of(path):
    return path.read_text()


def code_of(path):
    """The text without its comments. Strings stay, since a message must not name a family either."""
    return COMMENT_OR_LITERAL.sub(lambda match: match.group(1) or " ", text_of(path))


def sources_outside(*places):
    return [path for path in SOURCES if path not in places and path.parent not in places]


def names_of(folder):
    """Its folder, what it declares, its name in a sentence, and the names of its releases."""
    descriptor = code_of(DESCRIPTORS[folder])
    declared = re.findall(r"extern const [\w ]+ (\w+)", "".join(map(code_of, folder.glob("*.h"))))
    spellings = re.search(r"(?:SPELLINGS\[.*?\] = |\.spellings = \([^)]*\))\{(.*?)\}", descriptor, re.DOTALL)
    names = [
        f"client/{folder.name}/",
        re.search(r'\.name = "(?:the )?(.*?)"', descriptor).group(1),
        *declared,
    ]
    # Without spellings it goes by its language's name, which other code needs for that language's own ways.
    return names + ([folder.name, *re.findall(r'"(.*?)"', spellings.group(1))] if spellings else [])


class Families(unittest.TestCase):
    def test_each_folder_is_in_the_list(self):
        listed = re.findall(r"DO\((\w+)_FAMILY\)", code_of(LIST))
        self.assertGreater(len(listed), 1)
        self.assertCountEqual([name.lower() for name in listed], [folder.name for folder in FOLDERS])

    def test_no_other_code_names_a_family(self):
        for folder in FOLDERS:
            names = [name.lower() for name in names_of(folder)]
            for path in sources_outside(folder, LIST):
                if not any(name in text_of(path).lower() for name in names):
                    continue
                code = code_of(path).lower()
                if path.parent in FOLDERS:
                    # One family's messages may say how it differs from another.
                    code = COMMENT_OR_LITERAL.sub("", re.sub(r'#include "(.*)"', r"\1", code))
                self.assertEqual([name for name in names if name in code], [], path)

    def test_only_kafka_and_the_families_know_version_numbers(self):
        for path in sources_outside(SIM / "kafka", *FOLDERS):
            self.assertIsNone(
                re.search(r"\b(VERSION4?|FROM|BEFORE)\(|release\.version\b", text_of(path)), path
            )

    def test_the_drivers_ask_only_for_behaviours(self):
        drivers = [
            path for path in (SIM / "model" / "client").glob("*/*.c") if "Client *" in path.read_text()
        ]
        self.assertGreater(len(drivers), len(FOLDERS))
        for path in drivers:
            self.assertIsNone(re.search(r"\bVERSION4?\(|release\.version\b", code_of(path)), path)


if __name__ == "__main__":
    unittest.main()
