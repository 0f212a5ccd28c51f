"""The sequence diagram of `run --out`, as SVG and as Mermaid."""

import re
import unittest
from xml.etree import ElementTree

from support import NO_PICTURES, ROOT, ProgramTest, sets


class Sequence(ProgramTest):
    def draw(self, *arguments):
        """Returns the texts of the picture, and the lines of the Mermaid file."""
        self.rebalsim("run", *arguments, "--out", "out", env=NO_PICTURES, status=None)
        picture = ElementTree.parse(self.folder / "out" / "sequence.svg")
        texts = [text.text for text in picture.findall(".//{*}text")]
        return texts, [line.strip() for line in self.files("out")["sequence.mmd"].decode().splitlines()]

    def test_the_duplicate_is_told_in_order(self):
        texts, lines = self.draw("sticky-duplicate", "--from", "18s", "--to", "40s")
        wanted = [
            "Note over L0: ⚠ pause for 19 s",
            "Note over L1: ⚠ expels C1: no heartbeat for 10 s",
            "L1--xL2: Heartbeat: REBALANCE_IN_PROGRESS",
            "L1-->>L2: its share: test-0",
            "L1--xL0: OffsetCommit: UNKNOWN_MEMBER_ID",
            "L0->>L1: JoinGroup (had test-0 in generation 2)",
            "L2->>L1: JoinGroup (had test-0 in generation 3)",
            "Note over L1: ⚠ the leader's StickyAssignor gives test-0 to BOTH C1 and C2, "
            "since both say that they had it",
            "L1-->>L0: its share: test-0",
        ]
        rest = iter(lines)
        self.assertEqual([line for line in wanted if line in rest], wanted)
        self.assertIn("expels C1: no heartbeat for 10 s", texts)
        self.assertEqual([text for text in texts if re.match("Fetch$|Heartbeat$|generation [12]", text)], [])

    def test_the_manual_shows_todays_picture(self):
        self.draw("sticky-duplicate", "--from", "18s", "--to", "40s")
        kept = (ROOT / "docs" / "sequence.svg").read_bytes()
        self.assertEqual(self.files("out")["sequence.svg"], kept, "copy this one to docs/")

    def test_one_rebalance_begins_with_its_cause(self):
        texts, _ = self.draw("sticky-duplicate", "--rebalance", 3)
        self.assertIn("pause for 19 s", texts)
        self.assertEqual({text for text in texts if re.fullmatch(r"generation \d", text)}, {"generation 3"})
        for flags, message in [
            (["--rebalance", 5], "has 4 rebalances"),
            (["--from", "2m"], "the run ends at"),
        ]:
            self.assertIn(message, self.rebalsim("run", "sticky-duplicate", *flags, status=2).stderr)

    def test_members_without_trouble_share_a_lane(self):
        _, lines = self.draw("crash", *sets("count=30", "partitions=60"), "--rebalance", 1)
        lanes = [line.split(" as ")[1] for line in lines if line.startswith("participant")]
        self.assertEqual((len(lanes), lanes[-1]), (5, "27 others"))
        crashed = re.search(r"expels (\S+):", "\n".join(lines))[1]
        self.assertIn(crashed, lanes)
        self.assertLess(len(lines), 70)

    def test_the_consumer_protocol_shows_only_heartbeats_that_change_something(self):
        scenario = {
            "name": "<b>a;b#c</b>\n%%{init}",
            "duration": "1m",
            "topics": {"t": {"partitions": 2}},
            "consumers": {
                name: {"client": "4.0", "start": start, "config": {"group.protocol": "consumer"}}
                for name, start in [("a", "0s"), ("b", "20s")]
            },
        }
        texts, lines = self.draw(self.write(scenario), "--exact")
        heartbeats = [text.split(": ")[1] for text in texts if text.startswith("ConsumerGroupHeartbeat")]
        self.assertEqual(heartbeats, ["join", "done", "join", "done", "done"])
        self.assertTrue(texts[0].startswith("<b>a;b#c</b>"))
        self.assertNotRegex(re.sub(r"#\d+;", "", lines[1]), "[<>;#%]")
        self.assertEqual(lines[2], "participant L0 as a")


if __name__ == "__main__":
    unittest.main()
