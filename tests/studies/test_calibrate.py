"""`calibrate`, on lag that was sampled from real Kafka with a known processing time."""

import csv
import json
import unittest

from support import NO_PICTURES, ROOT, ProgramTest, sets

REAL = ROOT / "tests" / "conformance" / "lag"
EPOCH = 1772373600
# The real runs had the arrivals of seed 1, so a fit on that seed would be flattered.
OTHER_SEED = ("--seed", 77)


def rows(name, series="lag"):
    with open(REAL / f"{name}.{series}.csv") as file:
        return [(int(time), float(value)) for time, value in list(csv.reader(file))[1:]]


def prometheus(*series):
    result = [
        {"metric": labels, "values": [[EPOCH + time, str(value)] for time, value in points]}
        for labels, points in series
    ]
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})


class Calibrate(ProgramTest):
    COSTLY = True

    def arguments(self, name, *more, lag=None):
        return (
            "calibrate",
            REAL / f"{name}.json",
            "--lag",
            lag or REAL / f"{name}.lag.csv",
            *OTHER_SEED,
            *more,
        )

    def fit(self, name, *more, lag=None, **options):
        return self.json(*self.arguments(name, *more, lag=lag), **options)

    def check_finds(self, fitted, truth):
        self.assertAlmostEqual(fitted["value"], truth, delta=0.1 * truth)
        self.assertTrue(fitted["pinned"] and fitted["low"] < truth < fitted["high"], fitted)

    def test_a_wrong_guess_comes_within_a_tenth_of_the_real_time(self):
        for name, truth, guess in [
            ("backlog-spring", 65, "*0.07"),
            ("burst-java", 37, "null"),
            ("crash-librdkafka", 24, "900ms"),
        ]:
            with self.subTest(name):
                self.check_finds(self.fit(name, *sets(f"processing={guess}"))["fitted"]["processing"], truth)

    def test_it_prints_the_scenario_and_keeps_a_distribution(self):
        arguments = self.arguments("backlog-spring", *sets("processing=*3"))
        done = self.rebalsim(*arguments, "--out", "out", "--jobs", 1, env=NO_PICTURES)
        processing = json.loads(done.stdout)["consumers"]["app"]["processing"]
        self.assertEqual(processing["distribution"], "exponential")
        self.assertRegex(processing["mean"], r"^6\d(\d{3}us|(\.\d+)?ms)$")
        self.assertEqual(self.files("out")["scenario.json"].decode(), done.stdout)
        self.assertEqual(self.rebalsim(*arguments, "--jobs", 3).stdout, done.stdout)
        self.rebalsim("run", "-", input=done.stdout)

    def test_a_lag_that_never_rose_gives_only_a_ceiling(self):
        report = self.fit("calm-java", *sets("processing=3ms"))
        fitted = report["fitted"]["processing"]
        self.assertEqual((fitted["pinned"], fitted["value"], fitted["low"]), (False, 3, 0))
        self.assertTrue(11 < fitted["high"] < 110, "three consumers at 30 a second are full at 100 ms")
        self.assertIn("cannot pin down processing", report["verdict"])
        self.assertEqual(report["fitted_scenario"]["assumed"], {"consumers/app/processing": "3ms"})

    def test_no_value_explains_a_burst_that_the_scenario_lacks(self):
        done = self.rebalsim(*self.arguments("burst-java", *sets("rate=30")), status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("No value of processing explains the measured lag", done.stderr)

    def test_a_consumed_rate_tells_traffic_from_speed(self):
        counts = rows("backlog-spring", "consumed")
        totals = [(time, 5000 + sum(count for _, count in counts[: time + 1])) for time, _ in counts]
        self.write(prometheus(({"__name__": "records_consumed_total"}, totals[7:])), "consumed.json")
        self.write(prometheus(({}, rows("backlog-spring"))), "lag.json")
        flags = [*sets("rate=20", "processing=30ms"), "--fit", "rate=5:40", "processing=20ms:200ms"]
        report = self.fit("backlog-spring", *flags, "--consumed", "consumed.json", lag="lag.json")
        self.check_finds(report["fitted"]["processing"], 65)
        self.check_finds(report["fitted"]["rate"], 12)

    def test_every_form_of_the_lag_gives_the_same_fit(self):
        points = rows("backlog-spring")
        halves = [(time, lag / 2) for time, lag in points]
        forms = {
            "partitions.json": prometheus(*(({"group": "g", "partition": n}, halves) for n in "01")),
            "excel.csv": "\ufeffZeit;Lag\r\n"
            + "".join(
                f"25.03.2026 14:{time // 60:02}:{time % 60:02};{lag:.0f},0\r\n" for time, lag in points
            ),
            "newest-first.csv": "Time,sum(kafka_consumergroup_lag)\n"
            + "".join(f"{(EPOCH + time) * 1000},{lag}\n" for time, lag in reversed(points)),
        }
        narrow = ["--fit", "processing=60ms:70ms"]
        wanted = self.fit("backlog-spring", *narrow)
        for name, text in forms.items():
            with self.subTest(name):
                self.assertEqual(self.fit("backlog-spring", *narrow, lag=self.write(text, name)), wanted)

    def test_refusals(self):
        good = "time,lag\n" + "".join(f"{i}s,1\n" for i in range(9))
        groups = prometheus(*(({"group": name}, rows("calm-java")) for name in "ab"))
        for text, flags, message in [
            ("time,lag\n0s,1\n1s,2\n", [], "lag.txt: it has 2 rows of lag"),
            (good.replace("lag", "lag_seconds"), [], "is a time; export the lag as a number of records"),
            (good + "9s,many\n", [], 'line 11: "many" is not a number of records'),
            (groups, [], "it has several series"),
            ('{"status": "error"}', [], "Prometheus answered with an error"),
            ('{"data": {"result": [{"value": [1, "2"]}]}}', [], "query_range"),
            (good, ["--fit", "procesing"], 'the nearest is "processing"'),
            (good, ["--fit", "client"], "only a number, a duration"),
            (good, ["--fit", "rate", "rate"], "given twice"),
            (good, ["--runs", 1], "at least 4 runs"),
            (
                good,
                ["--consumed", self.write("time,rate\n1h,1\n2h,1\n", "late.csv")],
                "late.csv: its rows do not",
            ),
        ]:
            with self.subTest(message):
                arguments = self.arguments("calm-java", *flags, lag=self.write(text, "lag.txt"))
                self.assertIn(message, self.rebalsim(*arguments, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
