"""The story names the right cause, and its verdict is not kinder than the run."""

import unittest

from support import ProgramTest, sets

GROUP = {
    "duration": "3m",
    "topics": {"orders": {"partitions": 6, "rate": 60}},
    "consumers": {
        "app": {
            "count": 3,
            "processing": "5ms",
            "commit": "sync",
            "config": {"auto.offset.reset": "earliest", "session.timeout.ms": 10000},
        }
    },
}


def event(at, do, length=None, who="app-1"):
    return {"at": at, "do": do, "who": who} | ({"for": length} if length else {})


class Story(ProgramTest):
    def story(self, events, *overrides, name=None):
        name = name or self.write(GROUP | {"events": events})
        return " ".join(self.rebalsim("run", name, *sets(*overrides)).stdout.split())

    def test_a_later_stop_is_not_taken_for_the_cause(self):
        paused = self.story([event("30s", "pause", "60s"), event("39s", "stop")])
        self.assertIn("app-1 paused at 30.0s for 60 s, missed its heartbeats", paused)
        stalled = self.story(
            [event("30s", "stall", "20s"), event("31s", "stop")], "max.poll.interval.ms=8000"
        )
        self.assertRegex(
            stalled, "app-1 was busy with a slow record from 30.\\ds, passed max.poll.interval.ms"
        )
        crashed = self.story([event("30s", "crash"), event("31s", "start"), event("33s", "stop")])
        self.assertIn("app-1, which crashed at 30.0s, until its session ended", crashed)

    def test_a_static_members_poll_timeout_has_its_cause(self):
        story = self.story([], "group.instance.id={name}", "on_assigned=12s", "max.poll.interval.ms=8000")
        self.assertIn("spent 12 s on a rebalance callback", story)

    def test_a_warm_up_hides_no_lasting_double_ownership(self):
        self.assertRegex(self.story([], "warmup=45s", name="sticky-duplicate"), "^DOUBLE OWNERSHIP")
        self.rebalsim("run", "sticky-duplicate", *sets("warmup=45s"), "--slo", "double_assigned<=0", status=1)

    def test_a_group_that_ends_dead_is_behind(self):
        self.assertRegex(
            self.story([event("15m", "crash", who="app")], "duration=20m", "backlog=250000"), "^BEHIND"
        )
        self.assertRegex(self.story([event("118m", "crash", who="app")], "duration=2h"), "^BEHIND")

    def test_a_livelock_is_one_however_late_it_starts(self):
        self.assertRegex(self.story([], "duration=2h", "events/0/at=95m", name="slow-database"), "^LIVELOCK")
        for name in ("old-client", "poison-record", "backlog-1-upgrade"):
            self.assertRegex(self.story([], name=name), "^LIVELOCK")
        for name in ("gc-pauses", "sticky-threads-fixed", "slow-database-small-batch"):
            self.assertNotIn("LIVELOCK", self.story([], name=name))


if __name__ == "__main__":
    unittest.main()
