"""Secrets stay out of every output, untidy files change nothing, and limits hold."""

import unittest

from importing import SAMPLES, ImportTest, sample
from support import SANITIZED

SECRETS = r"SECRET|secret\.example|192\.0\.2\."


class Secrets(ImportTest):
    def test_no_sample_leaks(self):
        for path in SAMPLES.iterdir():
            done = self.rebalsim("import", path)
            self.assertNotRegex(done.stdout + done.stderr, SECRETS)

    def test_nor_does_a_secret_in_the_wrong_place(self):
        spring = "db.password=SECRET-4711\nshort.password=SECRET\nspring.kafka.consumer."
        for status, name, text in [
            (0, "c.properties", 'group.id=g\\\nsasl.jaas.config=a required password="SECRET";'),
            (0, "c.properties", "group.id=g\nSECRET-4711\npassword=SECRET"),
            (0, "c.properties", "group.id=g # SECRET"),
            (0, "c.properties", "bootstrap.servers=a.secret.example:1\nclient.id=app@a.secret.example"),
            (0, "c.properties", "bootstrap.servers=a.secret.example:1\nclient.id=app-a.secret.example"),
            (0, "c.properties", "client.id=app-192.0.2.1"),
            (0, "c.properties", "group.id=${file:/run/SECRET:group}"),
            (0, "c.properties", "group.id=g\nsesion.timeout.ms=SECRET"),
            (2, "c.properties", "max.poll.records=SECRET"),
            (2, "c.properties", "auto.offset.reset=SECRET"),
            (2, "c.properties", "partition.assignment.strategy=SECRET"),
            (0, "a.properties", spring + "group-id=${short.password}"),
            (0, "a.properties", spring + "group-id=${A:${short.password}}"),
            (0, "a.properties", spring + "group-id=${${short.password}}"),
            (0, "a.properties", spring + "group-id=SECRET-4711"),
            (0, "a.properties", spring + "a.secret.example=9092"),
            (0, "a.properties", spring + "SECRET"),
            (0, "a.properties", spring + "properties.SECRET=1"),
            (2, "a.properties", "spring.kafka.listener.ack-mode=SECRET"),
            (2, "a.yml", 'password: "SECRET\nspring: 1'),
            (2, "a.yml", "password: *SECRET"),
            (2, "a.yml", "SECRET: 1\nSECRET: 2"),
            (2, "d.yaml", sample("deployment.yaml").replace("replicas: 4", "replicas: SECRET")),
            (
                0,
                "d.yaml",
                sample("deployment.yaml").replace("topic: orders", "topic: broker-1.secret.example"),
            ),
            (
                0,
                "a.log",
                sample("client.log").replace("instance.id = null", "instance.id = a.secret.example"),
            ),
            (2, "a.txt", "SECRET"),
        ]:
            files = {name: text}
            if name.endswith(".properties"):
                files[name] += (
                    "\nspring.kafka.consumer.fetch-max-wait=1"
                    if "spring." in text
                    else "\nfetch.max.wait.ms=1"
                )
            for command in ["import"] if SANITIZED else ["import", "run"]:
                done = self.rebalsim(command, *self.save(files), "--set", "duration=61s", status=status)
                self.assertNotRegex(done.stdout + done.stderr, SECRETS, text)

    def test_nor_does_a_saved_folder(self):
        flags = [SAMPLES / "application.yml", "--env", "PASSWORD=SECRET", "--set", "duration=61s", "--out"]
        self.rebalsim("run", *flags, "run")
        self.rebalsim("sweep", *flags, "sweep", "--vary", "count=1,2", "--runs", 1)
        saved = [path for path in self.folder.rglob("*") if path.is_file()]
        self.assertLessEqual({"report.html", "scenario.json", "sweep.json"}, {path.name for path in saved})
        for path in saved:
            self.assertNotRegex(path.read_text("latin-1"), SECRETS, path)
        self.assertNotIn("SECRET", self.refused({"a.yml": sample("application.yml")}, "--env", "SECRET"))


class Untidy(ImportTest):
    @unittest.skipIf(SANITIZED, "the next test takes the same path")
    def test_as_windows_and_editors_save_them(self):
        for path in SAMPLES.iterdir():
            clean = path.read_text()
            padded = "".join(
                line + ("" if line.endswith("\\") else " \t") + "\r\n" for line in clean.splitlines()
            )
            expected = self.rebalsim("import", path).stdout
            self.assertEqual(
                self.rebalsim("import", *self.save({path.name: "\ufeff" + padded + "\r\n"})).stdout, expected
            )

    def test_as_terminals_and_web_pages_give_them(self):
        for path in SAMPLES.iterdir():
            pasted = "".join(
                f"\033[1;32m{line}\033[0m\n" for line in path.read_text().replace(" ", "\xa0").splitlines()
            )
            done = self.rebalsim("import", *self.save({path.name: pasted}))
            self.assertEqual(done.stdout, self.rebalsim("import", path).stdout)
            if path.name == "describe.txt":
                self.rebalsim("run", "-", "--set", "duration=61s", input=pasted)
            is_settings = path.suffix not in (".log", ".txt") and " " in path.read_text()
            self.assertEqual("[no-break-space]" in done.stderr, is_settings, path)


class Limits(ImportTest):
    def test_each_is_named(self):
        laughs = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
        doubling = "".join(f"a{i}=${{a{i + 1}}}${{a{i + 1}}}\n" for i in range(40)) + "a40=\ngroup.id=${a0}"
        for name, text, limit in [
            ("a.yml", "#" * (4 << 20) + "\n", "4 MiB"),
            ("a.log", "x" * ((32 << 20) + 1), "32 MiB"),
            ("a.yml", "[" * 100000, "100 levels"),
            ("a.yml", laughs, "200000 nodes"),
            ("a.properties", "a=1\n" * 20001, "20000 keys"),
            ("a.properties", "a" * 1001, "1000 bytes"),
            ("a.properties", "group.id=" + "a" * 5000, "4096 bytes"),
            ("a.properties", "group.id=${a}\na=${group.id}", "50"),
            ("a.properties", doubling, "20000 steps"),
            ("a.txt", "TOPIC PARTITION LOG-END-OFFSET LAG\nt 1000000 0 0", "1000000"),
            (
                "a.txt",
                "TOPIC PARTITION LOG-END-OFFSET LAG\n" + "".join(f"t{i} 0 0 0\n" for i in range(1001)),
                "1000",
            ),
        ]:
            self.assertRegex(self.refused({name: text}), f"{name}.*limit of {limit}\\b")


if __name__ == "__main__":
    unittest.main()
