"""Windows, steps and clock times show a run in other ways, and change nothing of it."""

import csv
import io
import re
import unittest
from xml.etree import ElementTree

from random_scenarios import random_scenario
from support import NO_PICTURES, ProgramTest, sample, sets

SERVICE = {
    "duration": "20m",
    "warmup": "20s",
    "topics": {
        "orders": {"partitions": 4, "rate": 20, "arrivals": "even"},
        "min": {"partitions": 2, "rate": 2, "arrivals": "even"},
    },
    "consumers": {"app": {"count": 2, "processing": "10ms", "config": {"auto.offset.reset": "earliest"}}},
    "events": [
        {"at": "3m", "do": "stop", "who": "app-0"},
        {"at": "4m", "do": "start", "who": "app-0"},
        {"at": "10m", "do": "pause", "who": "app-1", "for": "30s"},
        {"at": "15m", "do": "crash", "who": "app-1"},
    ],
}


class Showing(ProgramTest):
    def saved(self, *flags, scenario=SERVICE):
        self.rebalsim("run", self.write(scenario), *flags, "--out", "out", env=NO_PICTURES)
        return self.files("out")

    def series(self, *flags, **options):
        return list(csv.DictReader(io.StringIO(self.saved(*flags, **options)["series.csv"].decode())))

    def story(self, *flags, scenario=SERVICE):
        return self.unwrapped("run", self.write(scenario), *flags)

    def refusal(self, *flags):
        return self.rebalsim("run", self.write(SERVICE), *flags, status=2).stderr


class Windows(Showing):
    def test_the_run_is_the_same_in_any_window_and_step(self):
        noisy = sets("arrivals=poisson", "commit=sync", 'gc={"every":"20s","pause":"100ms"}', "deadline=5s")
        whole = self.saved(*noisy)
        for flags in (["--from", "61s", "--to", "11m"], ["--step", "700ms"], ["--rebalance", "2"]):
            shown = self.saved(*noisy, *flags)
            for name in ("summary.json", "trace.jsonl"):
                self.assertEqual(shown[name], whole[name], flags)

    def test_a_window_tells_only_its_own_time(self):
        story = self.story("--from", "9m", "--to", "12m").split("What follows")[1]
        self.assertIn("What was played 10:00.0 pause app-1 for 30 s Totals of the window", story)
        self.assertIn("records 3,960 produced, 3,960 processed", story)
        self.assertIn("90.0 partition-s idle", story)
        self.assertIn("idle time 90.0 while members were paused and kept their places", story)

    def test_a_window_has_room_however_much_came_before(self):
        crashing = {
            "faults": {"crash": {"every": "1s", "down": "100ms"}},
            "config": {"group.instance.id": "a"},
        }
        restless = {
            "duration": "4h",
            "topics": {"t": {"partitions": 1, "rate": 0}},
            "consumers": {"app": crashing},
        }
        self.assertIn("the counts above stop at", self.story(scenario=restless))
        story = self.story("--from", "3:59:40", scenario=restless).split("What follows")[1]
        self.assertNotIn("stop at", story)
        self.assertGreater(len(re.findall(r"3:59:[45]\d\.\d app took over the place", story)), 5)
        self.assertGreater(len(re.findall(r"3:59:[45]\d\.\d crash app", story)), 5)

    def test_a_long_run_gives_the_window_of_its_worst_episode(self):
        for clock in ([], sets("start_time=23:50")):
            flags = re.search(r"worst episode .*? add: (--from \S+ --to \S+)", self.story(*clock))[1]
            story = self.story(*clock, *flags.split()).split("What follows")[1]
            self.assertRegex(story, r"app-1 crashed at .* was expelled")
            self.assertNotIn("pause", story)
        self.assertNotIn("worst episode", self.story(*sets("duration=10m")))

    def test_the_worst_window_has_the_crash_that_its_rebalance_waited_for(self):
        events = [{"at": "15m", "do": "crash", "who": "app-1"}, {"at": "930s", "do": "start", "who": "app-1"}]
        self.assertIn("add: --from 890s", self.story(scenario=SERVICE | {"events": events}))
        self.assertIn("from 14:59.0", self.story("--rebalance", 1, scenario=SERVICE | {"events": events}))
        events[1] = {"at": "930s", "do": "scale", "who": "app", "count": 3}
        self.assertIn("add: --from 890s", self.story(scenario=SERVICE | {"events": events}))

    def test_a_bare_number_is_said_to_be_milliseconds(self):
        notes = self.rebalsim("run", self.write(SERVICE), "--from", 55, "--to", "85s").stderr
        self.assertIn("--from 55 is in milliseconds; write 55s for seconds", notes)
        self.assertNotIn("--to", notes)

    def test_what_cannot_be_shown_is_refused(self):
        self.assertIn("it needs --out", self.refusal("--step", "1s"))
        self.assertIn("give at least 12ms", self.refusal("--step", "2ms", "--out", "o"))
        self.assertIn("at least 1ms", self.refusal("--step", "0", "--out", "o"))
        self.assertIn('needs a "start_time"', self.refusal("--from", "14:05"))
        self.assertIn("start_time", self.refusal(*sets("start_time=noon")))
        at_two = sets("start_time=14:00")
        self.assertIn("the run ends at 14:20:00", self.refusal(*at_two, "--from", "15:00"))
        self.assertIn("later than --from", self.refusal(*at_two, "--from", "14:10", "--to", "14:05"))
        self.assertIn("only a time of day", self.refusal(*at_two, "--from", "2026-03-01 14:05"))


class Series(Showing):
    def test_rows_lie_a_step_apart_and_topics_add_up(self):
        rows = self.series("--from", "590s", "--to", "645s", "--step", "10s")
        self.assertEqual([row["time_s"] for row in rows], ["590", "600", "610", "620", "630", "640", "645"])
        self.assertEqual(
            list(rows[0])[18:],
            ["latency_p50_s", "latency_p99_s", "latency_max_s", "lag_of_min", "lag_of_orders"],
        )
        self.assertEqual([row["unowned_partitions"] for row in rows], ["0", "3", "3", "3", "0", "0", "0"])
        self.assertAlmostEqual(float(rows[5]["latency_max_s"]), 30, delta=3)
        for row in rows + self.series():
            self.assertEqual(int(row["lag_of_min"]) + int(row["lag_of_orders"]), int(row["lag"]))

    def test_skipped_time_has_the_detail_of_an_exact_run(self):
        """The run's own series has a point every 5 s, at which it would miss the whole sawtooth."""
        flags = ("--from", "2m", "--to", "150s", "--step", "500ms")
        fast, exact = self.series(*flags), self.series(*flags, "--exact")
        self.assertEqual([row["produced"] for row in fast], [row["produced"] for row in exact])
        for ours, theirs in zip(fast[1:], exact[1:]):
            self.assertAlmostEqual(int(ours["processed"]), int(theirs["processed"]), delta=2)
            self.assertAlmostEqual(float(ours["latency_p50_s"]), float(theirs["latency_p50_s"]), delta=0.002)
        for column, pick in (("lag_min", min), ("lag_max", max)):
            ours, theirs = (pick(int(row[column]) for row in rows) for rows in (fast, exact))
            self.assertAlmostEqual(ours, theirs, delta=11)

    def test_a_step_gives_what_the_run_had_where_it_was_settled(self):
        for commit in ("auto", "sync"):
            short = sets("duration=4m", "arrivals=poisson", f"commit={commit}")
            own, stepped = self.series(*short), self.series(*short, "--step", "1s")
            self.assertEqual(len(own), 241)
            for column in ("time_s", "produced", "lag", "unowned_partitions", "pods", "lag_of_orders"):
                self.assertEqual(
                    [row[column] for row in stepped[1:]], [row[column] for row in own[1:]], column
                )
            for ours, theirs in zip(stepped, own):
                self.assertAlmostEqual(int(ours["processed"]), int(theirs["processed"]), delta=2)

    def test_any_run_has_a_sound_series_at_any_step(self):
        for seed in sample(range(8)):
            scenario = random_scenario(seed, 20000, 4)
            own, rows = self.series(scenario=scenario), self.series("--step", "1300ms", scenario=scenario)
            with self.subTest(seed=seed):
                for column in ("time_s", "produced", "processed", "unprocessed", "lag"):
                    self.assertEqual(rows[-1][column], own[-1][column], column)
                for last, row in zip(rows, rows[1:]):
                    self.assertLessEqual(int(last["processed"]), int(row["processed"]))
                    for name in ("lag", "unprocessed", "pods", "unowned_partitions"):
                        bounds = [0, *(int(row[name + ending]) for ending in ("_min", "", "_max"))]
                        self.assertEqual(bounds, sorted(bounds), (name, row["time_s"]))


class Clock(Showing):
    def test_a_rates_file_gives_the_clock_for_input_and_output(self):
        self.write("time,rate\n2026-03-01 23:45:00,20\n2026-03-02 00:45:00,20\n", "rates.csv")
        measured = sets('topics/orders/rate={"csv":"rates.csv","from":"5m"}')
        files = self.saved(*measured, "--from", "00:04", "--to", "2026-03-02T00:07")
        rows = list(csv.DictReader(io.StringIO(files["series.csv"].decode())))
        self.assertEqual((rows[0]["time_s"], rows[0]["clock"]), ("840", "2026-03-02 00:04:00.000"))
        self.assertEqual(rows[-1]["time_s"], "1020")
        self.assertIn("00:05:00.0  crash app-1", files["story.txt"].decode())
        self.assertIn(">00:05:00.000<", files["sequence.svg"].decode())
        self.assertIn("from 00:04:00.0 to 00:07:00.0", files["sequence.mmd"].decode())
        self.assertIn("'00:05:00' 900,", files["timeline.gp"].decode())
        self.assertIn("00:05:00.0 crash app-1", self.unwrapped("run", "out/scenario.json"))

    def test_elapsed_times_and_files_that_disagree_give_no_clock(self):
        self.write("time,rate\n5m,20\n1h,20\n", "elapsed.csv")
        self.assertIn("15:00.0 crash", self.story(*sets('rate={"csv":"elapsed.csv"}')))
        apart = sets(
            *(f'topics/{t}/rate={{"base":2,"start_time":"{h}:00"}}' for t, h in (("min", 8), ("orders", 9)))
        )
        self.assertIn("15:00.0 crash", self.story(*apart))
        self.assertIn("07:15:00.0 crash", self.story(*apart, *sets("start_time=07:00")))


class Picture(Showing):
    def test_it_labels_what_was_played_and_shows_the_target(self):
        self.rebalsim("run", self.write(SERVICE), "--slo", "latency_p99_s<=50", "--out", "out")
        texts = {
            text.strip() for text in ElementTree.parse(self.folder / "out/timeline.svg").getroot().itertext()
        }
        labels = {"stop app-0", "start app-0", "pause app-1", "crash app-1"}
        self.assertLessEqual(labels | {"Pods", "Latency", "target: p99 within 50 s"}, texts)

    def test_labels_do_not_collide(self):
        events = [{"at": f"{290 + i}s", "do": "stall", "who": "app-0", "for": "1ms"} for i in range(8)]
        events += [{"at": f"{100 + 5 * i}s", "do": "pause", "who": "app-1", "for": "1s"} for i in range(40)]
        script = self.saved(*sets("duration=5m"), scenario=SERVICE | {"events": events})[
            "timeline.gp"
        ].decode()
        found = re.findall(r"set label .((?:stall|pause) app-\d). at screen X\((\d+)\),Y\((\d+)\)", script)
        labels = sorted((int(y), int(x), text) for text, x, y in found)
        self.assertEqual(sum(text == "stall app-0" for _, _, text in labels), 8)
        self.assertGreater(len(labels), 10)
        for (y, x, text), (next_y, next_x, _) in zip(labels, labels[1:]):
            self.assertTrue(next_y >= y + 20 or next_x >= x + 8 * len(text))
            self.assertLessEqual(x + 8 * len(text), 1100)


if __name__ == "__main__":
    unittest.main()
