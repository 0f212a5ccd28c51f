"""The syntaxes of HOCON, JSON, TOML and Logstash: what they mean, how they break, and their limits."""

import unittest

from importing import ImportTest, sample

RECORDS = "kafka-clients.max.poll.records"
SOURCE = '[sources.a]\ntype = "kafka"\ngroup_id = "g"\n'


class Hocon(ImportTest):
    def test_what_a_value_comes_to(self):
        for text, records in [
            ('{ "kafka-clients" : { "max.poll.records" : 7, }, }', 7),
            ("kafka-clients { max { poll.records = 1 } }\nkafka-clients\n{ max.poll { records =\n 7 } }", 7),
            (f"{RECORDS} = ${{a}}\na = 1\na = ${{b}}\nb = 7", 7),
            (f'{RECORDS} = 7\n{RECORDS} = ${{{RECORDS}}}"0"', 70),
            (f"{RECORDS} = 7\n{RECORDS} = ${{?UNSET}}", 7),
            (f"{RECORDS} = 7\nkafka-clients = null", None),
            (f"{RECORDS} = 7\n{RECORDS} = null # unset", None),
            ("kafka-clients = ${a} ${b}\na.max.poll.records = 1\nb.max.poll.records = 7", 7),
            ("kafka-clients = { max.poll.records = 1 } ${b}\nb.max.poll.records = 7", 7),
            (f'a = """x\n{RECORDS} = 1 """"\nb = [1, [2]\n{{ c: 3 }}]\nb += 4\nd = 5 s\n{RECORDS} = 7', 7),
        ]:
            rest = "" if text[0] == "{" else "\nkafka-clients.group.id = g"
            got = self.imported({"application.conf": text + rest})
            self.assertEqual(got.config.get("max.poll.records"), records, text)

    def test_a_variable_without_a_value_is_asked_for(self):
        got = self.imported(
            {"a.conf": f"kafka-clients.group.instance.id = ${{?HOSTNAME}}\n{RECORDS} = ${{?N}}"}
        )
        self.assertEqual(got.config["group.instance.id"], "{pod}")
        self.assertIn("add --env N=VALUE", got.stderr)

    def test_an_include_takes_effect_where_it_stands(self):
        files = {
            "application.conf": f'{RECORDS} = 1\ninclude required(classpath("base"))\n'
            "kafka-clients.group.id = own",
            "base.conf": f"{RECORDS} = 7\nkafka-clients.group.id = base",
        }
        got = self.imported(files)
        self.assertEqual((got.config["group.id"], got.config["max.poll.records"]), ("own", 7))
        self.assertNotIn("unread-import", got.stderr)
        beside = self.imported({"application.conf": files["application.conf"]})
        self.assertEqual(beside.config, got.config)


class BadFiles(ImportTest):
    def test_the_line_and_the_cause_are_named(self):
        for name, text, message in [
            ("application.conf", "a {\n b {\n}", "1: broken HOCON: the bracket on this line is never closed"),
            ("application.conf", "a = 1\n}", "2: broken HOCON: this bracket closes nothing"),
            ("application.conf", 'a = 1\nb = "pin\n', "2: broken HOCON: the quote"),
            ("application.conf", "a = ${X:-pin}", "1: broken HOCON: a substitution holds only a path"),
            ("appsettings.json", '{"a": 1\n"b": "pin"}', "2: broken JSON: a comma"),
            ("appsettings.json", '{"a":\n{{ pin }}}', "2: .*render a template first"),
            ("appsettings.json", "{\n\u201cpin\u201d: 1}", "2: .*curly quotes"),
            ("appsettings.json", "{}\n{}", "2: broken JSON: there is more"),
            ("c.json", 'curl -d \'{"connector.class": "pin"}\'', "1: .*the JSON that curl sends"),
            ("a.conf", "input { kafka {\n group_id = pin } }", "2: broken pipeline: a key must have =>"),
            ("a.conf", "input { kafka {} }\nfilter { a {}", "2: .*never closed"),
            ("v.toml", SOURCE + "a = 1 pin", "4: broken TOML: there is more on the line"),
        ]:
            said = self.refused({name: text})
            self.assertRegex(said, f"{name}:{message}")
            self.assertNotRegex(said, r"\bpin\b")

    def test_limits(self):
        doubling = "".join(f"a{i + 1} {{ x = ${{a{i}}}, y = ${{a{i}}} }}\n" for i in range(40))
        for files, limit in [
            ({"application.conf": "a {" * 200}, "100 levels"),
            ({"application.conf": "a = " + "[" * 200}, "100 levels"),
            ({"appsettings.json": '{"a":' + "[" * 200}, "100 levels"),
            ({"v.toml": SOURCE + "a = " + "{a = " * 200}, "100 levels"),
            ({"a.conf": "input { kafka { a => " + "[" * 200}, "100 levels"),
            ({"application.conf": "a0.x = 1\n" + doubling}, "circle"),
            ({"application.conf": "a = ${b}x\nb = ${a}y"}, "circle"),
            ({"application.conf": 'include "b"', "b.conf": 'include "application"'}, "circle"),
            ({"application.conf": "a" * 1001 + " = 1"}, "1000 bytes"),
            ({"c.json": "[" + '{"connector.class": "a"},' * 101 + "]"}, "more connectors"),
        ]:
            self.assertIn(limit, self.refused(files))

    def test_a_file_as_windows_saves_it(self):
        for name in (
            "application.conf",
            "appsettings.json",
            "connector.json",
            "logstash.conf",
            "vector.toml",
        ):
            saved = "\ufeff" + sample(name).replace("  ", "\t").replace("\n", " \r\n")
            got, clean = self.imported({name: saved}), self.samples(name)
            self.assertEqual((got.scenario, got.notes), (clean.scenario, clean.notes))

    def test_a_manual_that_quotes_a_syntax_is_not_read(self):
        self.assertIn("none of the forms", self.refused({"README.md": sample("logstash.conf")}))

    def test_a_table_is_not_taken_for_hocon(self):
        table = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG\nakka.readers t 0 1 2 1\n"
        self.assertEqual(self.imported({"d.txt": table}).config["group.id"], "akka.readers")


if __name__ == "__main__":
    unittest.main()
