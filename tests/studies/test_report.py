"""The pictures and report.html."""

import html
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from studies import TINY, StudyTest
from support import NO_PICTURES, PROGRAM, SANITIZED

ODD = '=\'`touch ran`"<script>alert(1)</script>" $(touch ran) 50%s } # &é'

# Frames give exact widths, which a headless window below 500 pixels does not.
PROBE = """<!DOCTYPE html><body><script>
const shown = () => [...document.querySelectorAll('iframe')];
window.onload = () => document.body.textContent = JSON.stringify(shown().map(f => {
  const page = f.contentDocument, root = page.documentElement;
  return {report: f.getAttribute('src'), overflow: root.scrollWidth - root.clientWidth, title: page.title,
          scripts: page.scripts.length, verdict: page.querySelector('.verdict').innerText,
          tables: page.querySelectorAll('table').length,
          outside: page.querySelectorAll('[href]:not([href^="#"]), [src]:not([src^="data:"])').length,
          pictures: [...page.images].map(image => image.naturalWidth > 0 ? image.width : 0)};
}));
</script>"""


class Report(StudyTest):
    COSTLY = True

    def words_in(self, picture):
        self.assertEqual((self.folder / f"{picture}.png").read_bytes()[:4], b"\x89PNG")
        root = ElementTree.parse(self.folder / f"{picture}.svg").getroot()
        return ["".join(text.itertext()).strip() for text in root.findall(".//{*}text")]

    def make_odd_reports(self):
        scenario = self.write(TINY | {"name": ODD})
        few = ["--runs", 2, "--slo", "latency_p99_s<=9"]
        self.rebalsim("run", scenario, "--out", "run")
        self.rebalsim("compare", scenario, "--case", f"{ODD}: count=1", *few, "--out", "compare")
        self.rebalsim(
            "sweep",
            scenario,
            "--vary",
            "count=1,2",
            "--vary",
            "client.id==1+1,`touch ran`,<b>%s'",
            *few,
            "--out",
            "sweep",
        )
        self.rebalsim("plan", scenario, "--find", "count=1:3", *few, "--out", "plan")
        return ["run", "compare", "sweep", "plan"]

    def test_odd_names_stay_text(self):
        for folder in self.make_odd_reports():
            page = (self.folder / folder / "report.html").read_text()
            self.assertEqual(page.count("<script"), folder in ("run", "compare"))
            self.assertIn(ODD, html.unescape(page))
        for picture in ["run/timeline", "compare/cases", "sweep/map-latency_p99_s", "plan/plan"]:
            self.assertTrue(any(ODD in words for words in self.words_in(picture)), picture)
        self.assertLessEqual({"=1+1", "`touch ran`", "<b>%s'"}, set(self.words_in("sweep/map-latency_p99_s")))
        self.assertEqual(self.rows("sweep/runs.csv")[0]["client.id"], "'=1+1")
        self.assertEqual(self.rows("compare/cases.csv")[1]["case"], "'" + ODD)
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_the_command_in_a_report_remakes_it(self):
        folders = self.make_odd_reports()
        piped = json.dumps(TINY | {"name": ODD})
        self.rebalsim("sweep", "-", "--set", "rate=*2", "--runs", 2, "--out", "piped", input=piped)
        path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
        for folder in [*folders, "piped"]:
            page = (self.folder / folder / "report.html").read_text()
            command = html.unescape(re.search(r"<pre>(rebalsim .*?)</pre>", page, re.DOTALL)[1])
            subprocess.check_output(command, shell=True, cwd=self.folder, env=os.environ | {"PATH": path})
            self.assertEqual(self.files("remade"), self.files(folder), command)
            shutil.rmtree(self.folder / "remade")
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_lines_for_one_key_a_map_for_two_and_panels_beyond(self):
        keys = ["--vary", "session.timeout.ms=2s:14s:4s", "--vary", "rate=10,2000", "--vary", "count=1,2"]
        for count in (1, 2, 3):
            self.rebalsim("sweep", "tiny.json", *keys[: 2 * count], "--metric", "lag_max", "--out", count)
        self.assertLessEqual(
            {"session.timeout.ms, in seconds", "lag_max (records)"}, set(self.words_in("1/lines-lag_max"))
        )
        self.assertFalse((self.folder / "1/map-lag_max.svg").exists())
        self.assertLessEqual({"rate (records a second)", "refused"}, set(self.words_in("2/map-lag_max")))
        self.assertLessEqual({"count = 1", "count = 2"}, set(self.words_in("3/map-lag_max")))

    def test_the_outline_follows_the_points_that_pass(self):
        keys = ["--vary", "count=1,2", "--vary", "rate=10,300", "--set", "duration=40s"]
        self.rebalsim("sweep", "tiny.json", *keys, "--metric", "lost", "--out", "out")
        self.assertEqual(
            [row["verdict"] for row in self.rows("out/points.csv")], ["passes", "fails", "passes", "passes"]
        )
        outline = (self.folder / "out/map-lost.dat").read_text().split("\n\n\n")[1].splitlines()[2:]
        self.assertEqual(len(outline), 8)
        self.assertLessEqual({"-0.5 0.5 1 0", "0.5 0.5 0 1"}, set(outline))

    def test_a_metric_without_any_value_is_still_drawn(self):
        keys = ["--vary", "count=1,2", "--vary", "partitions=1,2", "--set", "rate=0"]
        self.rebalsim("sweep", "tiny.json", *keys, "--metric", "latency_p50_s", "--out", "out")
        self.assertIn("no value in some run", self.words_in("out/map-latency_p50_s"))
        self.assertIn("latency_p50_s (seconds)", self.words_in("out/lines-latency_p50_s"))

    def test_without_gnuplot_the_rest_is_written(self):
        done = self.rebalsim("sweep", "tiny.json", "--vary", "count=1,2", "--out", "out", env=NO_PICTURES)
        self.assertEqual(done.stderr.count("gnuplot is not installed"), 1)
        self.assertIn("was not drawn", (self.folder / "out/report.html").read_text())
        self.assertEqual(len(self.rows("out/points.csv")), 2)

    @unittest.skipIf(SANITIZED, "the pages are the same in both builds")
    @unittest.skipUnless(shutil.which("chromium"), "chromium is not installed")
    def test_in_a_browser_wide_and_narrow(self):
        frames = [
            f'<iframe src="{folder}/report.html" width="{width}" height="800"></iframe>'
            for folder in self.make_odd_reports()
            for width in (1400, 360)
        ]
        self.write(PROBE + "".join(frames), "probe.html")
        flags = (
            "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
            "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
        ).split() + (["--no-sandbox"] if os.geteuid() == 0 else [])
        command = [
            "chromium",
            *flags,
            f"--user-data-dir={self.folder}/profile",
            (self.folder / "probe.html").as_uri(),
        ]
        dump = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
        pages = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dump, re.DOTALL)[1]))
        self.assertEqual(len(pages), 8)
        for page in pages:
            with self.subTest(page["report"]):
                scripts = int(page["report"].startswith(("run/", "compare/")))
                self.assertEqual((page["overflow"], page["scripts"], page["outside"]), (0, scripts, 0))
                self.assertIn(ODD, page["title"])
                self.assertGreater(len(page["verdict"]), 20)
                self.assertGreater(page["tables"], 0)
                self.assertGreaterEqual(min(page["pictures"]), 700)


if __name__ == "__main__":
    unittest.main()
