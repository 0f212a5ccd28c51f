"""`check` as a pipeline runs it: its flags and exit status, and the places that it names in users' files."""

import json
import re
import shutil
import unittest

from checking import DEPLOYMENT, QUIET, SERVICE, SPRING, STRATEGY, CheckTest
from support import ROOT, sets


class Places(CheckTest):
    def test_a_fix_can_be_copied_into_the_users_file(self):
        text = SPRING.replace("heartbeat.interval.ms: 3000", "heartbeat.interval.ms: 10000")
        finding = self.finding(self.check(self.write(text, "a.yml"), *QUIET, status=1), "client-refuses")
        self.assertEqual(
            (finding["setting"], finding["file"], finding["line"]), ("heartbeat.interval.ms", "a.yml", 6)
        )
        written = re.fullmatch("a.yml:6: write `(.*)`", finding["fix"])[1]
        self.check(
            self.write(text.replace("heartbeat.interval.ms: 10000", written), "a.yml"),
            *QUIET,
            "--fail-on=warning",
        )

    def test_a_scenario_has_lines_too(self):
        scenario = json.loads(json.dumps(SERVICE)) | {"description": 'not "consumers": {"app": ['}
        scenario = dict(sorted(scenario.items(), reverse=True))
        scenario["consumers"]["app"]["config"]["heartbeat.interval.ms"] = 30000
        text = json.dumps(scenario, indent=1)
        line = text[: text.index("heartbeat.interval.ms")].count("\n") + 1
        finding = self.finding(
            self.check("-", input="\ufeff" + text.replace("\n", "\r\n")), "heartbeat-too-slow"
        )
        self.assertEqual(finding["line"], line)
        self.assertEqual(finding["fix"], f'standard input:{line}: write `"heartbeat.interval.ms": 3000`')

    def test_a_manifest_settles_whether_an_id_changes(self):
        file = self.write("spring.kafka.consumer.properties.group.instance.id=${HOSTNAME}\n", "a.properties")
        self.assertEqual(self.finding(self.check(file, *QUIET), "static-id-changes")["severity"], "warning")
        self.finding(
            self.check(file, self.write(DEPLOYMENT, "d.yaml"), *QUIET, status=1), "static-id-changes"
        )
        self.check(
            file,
            self.write(DEPLOYMENT.replace("Deployment", "StatefulSet"), "d.yaml"),
            *QUIET,
            "--fail-on=warning",
        )

    def test_every_refusal_is_told_at_once(self):
        text = "session.timeout.ms=4000\nmax.poll.records=0\nheartbeat.interval.ms=5000\n"
        report = self.check(self.write(text, "a.properties"), *QUIET, status=1)
        errors = {(item["id"], item["line"]) for item in report["findings"] if item["severity"] == "error"}
        self.assertEqual(errors, {("broker-refuses", 1), ("bad-value", 2), ("client-refuses", 3)})
        self.assertEqual(len(report["drills"]), 7)

    def test_secrets_stay_in_the_files(self):
        text = "bootstrap.servers=hunter2\nsasl.jaas.config=x password=hunter2;\nmax.poll.records=hunter2\n"
        scenario = json.loads(json.dumps(SERVICE))
        scenario["consumers"]["app"]["config"] |= {"ssl.key.password": "hunter2", "session.timeout.ms": 1}
        for file in self.write(text, "a.properties"), self.write(scenario):
            done = self.rebalsim("check", file, *QUIET, "--out", "out", status=1)
            saved = [
                (self.folder / "out" / name).read_text()
                for name in ("check.json", "check.txt", "report.html")
            ]
            self.assertEqual(saved[1], done.stdout)
            self.assertNotIn("hunter2", "".join(saved) + done.stderr)


class Pipeline(CheckTest):
    def test_fail_on_and_ignore(self):
        service = [self.write(SERVICE), *sets("heartbeat.interval.ms=30000"), "--fail-on", "warning"]
        self.assertFalse(self.check(*service, status=1)["passes"])
        self.assertEqual(self.check(*service, "--ignore", "ignored-key,heartbeat-too-slow")["ignored"], 1)
        self.assertIn(
            '"short-session"', self.rebalsim("check", *service, "--ignore=short-sesion", status=2).stderr
        )
        self.rebalsim("check", service[0], "--fail-on=all", status=2)

    def test_a_target_fails_even_on_guesses_and_has_a_fix(self):
        arguments = [
            self.write("group.id=billing\n", "a.properties"),
            *sets("rate=1"),
            "--slo",
            "latency_max_s<=28",
        ]
        finding = self.finding(self.check(*arguments, status=1), "slo-missed")
        self.assertEqual(finding["severity"], "warning")
        self.assert_cured("slo-missed", arguments, finding)

    def test_a_malformed_scenario_is_bad_input(self):
        for assignment in "count=0", "enable.auto.commit=true", f"{STRATEGY}=com.example.Mine":
            self.assertEqual(
                self.rebalsim("check", self.write(SERVICE), *sets(assignment), status=2).stdout, ""
            )

    def test_the_samples_fit_a_screen_or_little_more(self):
        shutil.copytree(ROOT / "tests/import/samples", self.folder, dirs_exist_ok=True)
        lines = self.rebalsim(
            "check", "application.yml", "deployment.yaml", *QUIET, status=1
        ).stdout.splitlines()
        self.assertLess(len(lines), 60)

    def test_every_id_is_in_the_manual(self):
        table = (ROOT / "sim/study/check/finding_kinds.c").read_text()
        own, imported = (
            set(re.findall(r'^    \{"([a-z-]+)",', part, re.M)) for part in table.split("/* The rest are")
        )
        page = (ROOT / "docs/check.md").read_text()
        self.assertEqual(set(re.findall(r"^\| `([a-z-]+)` \| (?:error|warning|note) \|", page, re.M)), own)
        source = "".join(path.read_text() for path in (ROOT / "sim/import").rglob("*.c"))
        noted = set(re.findall(r'(?:WARNING\(|REMARK\(|REFUSAL\(|ImportNote\)\{)\s*"([a-z-]+)"', source))
        self.assertIn("ignored-key", noted)
        self.assertLessEqual(noted, imported)
        for name in imported:
            self.assertIn(f"`{name}`", (ROOT / "docs/import.md").read_text())


if __name__ == "__main__":
    unittest.main()
