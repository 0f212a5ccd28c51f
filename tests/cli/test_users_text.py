"""No secret comes out, by whatever door it came in, and no control character reaches the terminal."""

import json
import re
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from support import NO_PICTURES, PROGRAM, ProgramTest

TINY = {
    "duration": "10s",
    "topics": {"t": {"partitions": 2, "rate": 5}},
    "consumers": {"app": {"count": 2, "config": {"auto.offset.reset": "earliest"}}},
}
JAAS = 'org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="SECRET";'
CONFIG = '{"ssl.key.password":"SECRET"}'
EVENTS = '[{"at":"1s","do":"stop","who":"app-0"},{"at":"9s","do":"start","who":"app-0","set":{"config":%s}}]'
ACCEPTED = [
    f"sasl.jaas.config={json.dumps(JAAS)}",
    "consumers/app/config/ssl.keystore.password=SECRET",
    "bootstrap.servers=SECRET.example:9092",
    "cluster/config/advertised.listeners=SECRET.example:9092",
    "config.providers.vault.param.role=SECRET",
    f"config={CONFIG}",
    f'consumers/app={{"config":{CONFIG}}}',
    f"events={EVENTS % CONFIG}",
]
REFUSED = [
    "sals.jaas.config=SECRET",
    "password=SECRET",
    "basic.auth.user.info=me:SECRET",
    "consumers/nobody/sasl.password=SECRET",
    "sasl.password SECRET",
    "sasl.password:SECRET",
    "count=sasl.password=SECRET",
    f"consumers/nobody/config={CONFIG}",
    f"consumers/app={CONFIG}",
    'config={"ssl.key.password":"SECRET",}',
    "config={ssl.key.password:SECRET}",
]
OBEYED = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]"


class TextTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write(TINY, "tiny.json")

    def everything(self, *arguments, status):
        """All that the command prints and saves."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        words = [PROGRAM, *arguments, "--out", "out"]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, env=NO_PICTURES)
        self.assertEqual(done.returncode, status, (arguments, done.stderr))
        saved = self.files("out").values() if status != 2 else []
        return b"".join([done.stdout, done.stderr, *saved]).decode()


class Secrets(TextTest):
    def check(self, *arguments, status=0):
        self.assertNotIn("SECRET", self.everything(*arguments, status=status), arguments)

    def test_in_every_flag_that_assigns(self):
        for status, assignments in [(0, ACCEPTED), (2, REFUSED)]:
            for assignment in assignments:
                self.check("run", "tiny.json", "--set", assignment, status=status)
                self.check("compare", "tiny.json", "--runs", "1", "--case", f"a: {assignment}", status=status)
                self.check("sweep", "tiny.json", f"--vary={assignment}", "--json", status=status)
                self.check("plan", "tiny.json", "--slo", "lost<=0", "--find", assignment, status=2)

    def test_in_a_label_or_a_case_that_is_not_quoted(self):
        for status, cases in [
            (0, ["SECRET-1: ssl.key.password=SECRET-1", "SECRET-2: ssl.key.password=SECRET-2"]),
            (0, ["sasl.password=SECRET-1: count=1", "sasl.password=SECRET-2: count=2"]),
            (0, [f"as SECRET: sasl.jaas.config={json.dumps(JAAS)}"]),
            (2, [f"a: sasl.jaas.config={JAAS}"]),
            (2, ["a: sasl.password=my SECRET"]),
            (2, ['a: sasl.password=SEC"RET count=1']),
            (2, ["sasl.password=SECRET"]),
            (2, ["bootstrap.servers=broker:SECRET"]),
            (2, ["a: cuont=1 sasl.password=SECRET"]),
        ]:
            flags = [word for case in cases for word in ("--case", case)]
            self.check("compare", "tiny.json", "--runs", "1", *flags, status=status)

    def test_in_a_file_a_variable_or_a_lone_word(self):
        self.write(TINY | {"events": json.loads(EVENTS % CONFIG)}, "events.json")
        self.check("run", "events.json", "--verbose")
        self.check("sweep", "events.json", "--vary", "events/1/set/sasl.password=SECRET")
        self.write("spring.kafka.consumer.client-id=${KAFKA_PASSWORD}\n", "application.properties")
        self.check("run", "application.properties", "--env", "KAFKA_PASSWORD=SECRET", "--set", "duration=3m")
        self.check("check", "tiny.json", "sasl.password=SECRET", status=2)
        self.check("run", "tiny.json", "--slo", "sasl.password=SECRET", status=2)

    def test_different_secrets_stay_different_points(self):
        found = self.json("sweep", "tiny.json", "--vary", "ssl.key.password=a,b,a,null")
        values = [point["values"]["ssl.key.password"] for point in found["points"]]
        self.assertEqual(values, ["withheld-1", "withheld-2", "null"])

    def test_what_only_looks_like_one_is_kept(self):
        topic = 'topics/auth.tokens={"partitions":3,"rate":1}'
        flags = ["--set", topic, "--set", "brokers=3", "--set", "client.id=token"]
        self.assertNotIn("withheld", self.everything("run", "tiny.json", *flags, status=0))


class ControlCharacters(TextTest):
    def test_they_are_shown(self):
        odd = "a\x1b[2J\x07\r\x9b\u202ez"
        self.write(TINY | {"name": odd}, "named.json")
        self.write(TINY, odd)
        self.write(TINY | {odd: 1}, "key.json")
        for status, arguments in [
            (0, ["run", "named.json", "--verbose", "--set", f"group.id={odd}"]),
            (0, ["run", odd, "--json"]),
            (0, ["check", odd]),
            (0, ["sweep", "named.json", "--vary", "count=1,2"]),
            (2, ["run", "key.json"]),
            (2, ["run", "tiny.json", "--set", f"count={odd}"]),
            (2, ["compare", "tiny.json", "--case", f"{odd}: count=1"]),
            (2, [odd]),
        ]:
            said = self.everything(*arguments, status=status)
            self.assertIsNone(re.search(OBEYED, said), arguments)
            self.assertIn("a\\u001b[2J\\u0007", said)
        self.assertEqual(self.json("run", "named.json")["name"], odd)

    def test_a_name_cannot_add_a_line_to_a_message(self):
        said = self.everything("run", b"no\xff\nHEALTHY", status=2)
        self.assertEqual(said.count("\n"), 1)
        self.assertIn("no\ufffd\\u000aHEALTHY", said)


class Pictures(TextTest):
    def test_a_character_without_a_font_is_a_question_mark_in_the_png_only(self):
        # No font has a character that Unicode has not assigned.
        name = "\u0378\U00050000 x"
        done = self.rebalsim("run", "tiny.json", "--set", f"name={name}", "--out", "odd")
        self.rebalsim("run", "tiny.json", "--set", "name=?? x", "--out", "plain")
        self.assertEqual(self.files("odd")["timeline.png"], self.files("plain")["timeline.png"])
        self.assertIn(name, "".join(ElementTree.fromstring(self.files("odd")["timeline.svg"]).itertext()))
        self.assertEqual(done.stderr.count("fonts-noto-cjk"), 1)


if __name__ == "__main__":
    unittest.main()
