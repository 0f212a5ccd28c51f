"""The JSON Schema against the reader, with a real validator."""

import copy
import json
import re
import unittest
from pathlib import Path

from jsonschema import Draft7Validator
from random_scenarios import LIBRARIES, library_scenario, random_scenario, rdkafka_scenario
from support import NO_PICTURES, ROOT, SANITIZED, ProgramTest, sets

KEPT = ROOT / "docs" / "scenario.schema.json"
SCHEMA = json.loads(KEPT.read_text())
DEFINITIONS = SCHEMA["definitions"]
VALIDATOR = Draft7Validator(SCHEMA)
EVERY_KEY = json.loads(Path(__file__).with_name("every_key.json").read_text())
SMALL = {
    "duration": "20s",
    "topics": {"t": {"partitions": 2, "rate": 5}},
    "consumers": {"app": {"count": 2}},
    "events": [{"at": "5s", "do": "pause", "who": "app-1", "for": "1s"}],
}
ABSENT = object()

# A place in SMALL, and a value that both the reader and the schema refuse there.
MISTAKES = [
    ("duration", ABSENT),
    ("duration", None),
    ("duration", "30sec"),
    ("duration", "1m30s"),
    ("Duration", "30s"),
    ("format", 2),
    ("topics", ["t"]),
    ("topics", {}),
    ("topics/my topic", {"partitions": 1}),
    ("topics/t/partitions", 1.5),
    ("topics/t/rate", [["0s", 1]]),
    ("topics/t/rate", {"base": 1, "steps": [["0s", 1]]}),
    ("topics/t/rate", {"steps": [["0s"]]}),
    ("topics/t/rate", {"base": 1, "bursts": [{"at": 0, "for": 1}]}),
    ("topics/t/weights", {"hot": 30}),
    ("topics/t/arrivals", "uniform"),
    ("cluster", {"version": 3.9}),
    ("cluster", {"config": {"session.timeout.ms": 1000}}),
    ("consumers/app/client", 3.9),
    ("consumers/app/client", "java"),
    ("consumers/app/max.poll.records", 5),
    ("consumers/app/batch", 5),
    ("consumers/app/commit", "manual"),
    ("consumers/app/processing", {"mean": "5ms"}),
    ("consumers/app/processing", {"distribution": "exponential", "median": "5ms"}),
    ("consumers/app/processing", {"distribution": "percentiles", "p50": 1, "99": 2}),
    ("consumers/app/autoscale", {"lagThreshold": 5}),
    ("consumers/app/faults", {"crash": {"every": "1h", "for": "1s"}}),
    ("consumers/app/config", {"sesion.timeout.ms": 10000}),
    ("consumers/app/config", {"max.poll.records": 0}),
    ("consumers/app/config", {"auto.offset.reset": "beginning"}),
    ("consumers/app/config", {"auto.offset.reset": "EARLIEST"}),
    ("consumers/app/config", {"enable.auto.commit": "no"}),
    ("consumers/app/config", {"partition.assignment.strategy": "cooperative-sticky"}),
    ("consumers/app/config", {"fetch.wait.max.ms": 100}),
    ("consumers/app", {"client": "librdkafka", "config": {"default.api.timeout.ms": 5000}}),
    ("consumers/app", {"client": "librdkafka", "config": {"partition.assignment.strategy": "RangeAssignor"}}),
    ("events/0/do", "freeze"),
    ("events/0/for", ABSENT),
    ("events/0/factor", 2),
    ("events/0", {"at": 1, "do": "deploy", "who": "app", "surge": "125%"}),
    ("events/0", {"at": 1, "do": "deploy", "who": "app", "set": {"count": 3}}),
    ("events/0", {"at": 1, "do": "start", "who": "app", "set": {"config": {"max.pol.records": 1}}}),
    ("events/0", {"at": 1, "do": "broker_stop", "broker": "leader"}),
    ("expect", {"duplicate": 0}),
    ("expect", {"duplicates": {"below": 1}}),
]


def changed(scenario, path, value):
    scenario = parent = copy.deepcopy(scenario)
    for step in path[:-1]:
        parent = parent[step]
    if value is ABSENT:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return scenario


def applying(schema, value):
    """The schema, and all that it refers to for this value."""
    yield schema
    if "$ref" in schema:
        yield from applying(DEFINITIONS[schema["$ref"].rpartition("/")[2]], value)
    for part in schema.get("allOf", []):
        yield from applying(part, value)
    if "if" in schema:
        yield from applying(
            schema.get("then" if Draft7Validator(schema["if"]).is_valid(value) else "else", {}), value
        )


def closed_objects(schema, value, path=()):
    """Each object in the value whose keys are fixed, with its path and its schema."""
    for part in applying(schema, value):
        if isinstance(value, dict) and part.get("additionalProperties") is False:
            yield path, value, part
        for key, child in value.items() if isinstance(value, dict) else ():
            inner = part.get("properties", {}).get(key, part.get("additionalProperties"))
            yield from closed_objects(inner or {}, child, (*path, key))
        for index, child in (
            enumerate(value) if isinstance(value, list) and isinstance(part.get("items"), dict) else ()
        ):
            yield from closed_objects(part["items"], child, (*path, index))


def described_keys(schema):
    """Every key that the schema describes, with its description, which tells namesakes apart."""
    if isinstance(schema, dict):
        for key, inner in schema.get("properties", {}).items():
            if "description" in inner:
                yield key, inner["description"]
    for child in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from described_keys(child)


OBJECTS = list(closed_objects(SCHEMA, EVERY_KEY))
FIELDS = {
    id(schema["properties"][key]): (
        (*path, key),
        schema["properties"][key],
        key in schema.get("required", []),
    )
    for path, value, schema in reversed(OBJECTS)
    for key in value
    if "description" in schema["properties"].get(key, {}) and "config" not in path
}.values()


class Kept(ProgramTest):
    def test_the_file_is_current(self):
        message = "run: build/rebalsim schema > docs/scenario.schema.json"
        self.assertTrue(self.rebalsim("schema").stdout == KEPT.read_text(), message)


@unittest.skipIf(SANITIZED, "the validator says the same whatever the build")
class Schema(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("Time,e\n0s,1\n2m,0\n", "rates.csv")

    def check_valid(self, scenario):
        self.assertEqual([(error.json_path, error.message) for error in VALIDATOR.iter_errors(scenario)], [])

    def refusal(self, path, value):
        return self.rebalsim("run", self.write(changed(EVERY_KEY, path, value)), status=2).stderr

    def test_it_is_a_schema(self):
        Draft7Validator.check_schema(SCHEMA)

    def test_the_catalogue_and_random_scenarios_are_valid(self):
        scenarios = [json.loads(path.read_text()) for path in (ROOT / "scenarios").glob("*.json")]
        self.assertGreater(len(scenarios), 50)
        scenarios += [
            make(seed, 1000, 4)
            for make in (random_scenario, rdkafka_scenario, library_scenario)
            for seed in range(25)
        ]
        for scenario in [EVERY_KEY, SMALL, *scenarios]:
            self.check_valid(scenario)

    def test_what_the_program_writes_is_valid(self):
        samples = ROOT / "tests/import/samples"
        for names in (
            ["application.yml", "deployment.yaml", "gc-unified.log"],
            ["client.log"],
            ["rdkafka.conf"],
        ):
            self.check_valid(json.loads(self.rebalsim("import", *(samples / name for name in names)).stdout))
        small = self.write(SMALL, "small.json")
        old_sticky = sets("client=2.2.2", "partition.assignment.strategy=StickyAssignor")
        for command, status, saved in [
            (["run", self.write(EVERY_KEY)], 0, "scenario.json"),
            (["run", small, *sets("client=librdkafka", "rate=*2")], 0, "scenario.json"),
            (["hunt", "sound-group", *old_sticky], 1, "found.json"),
        ]:
            self.rebalsim(*command, "--out", "out", status=status, env=NO_PICTURES)
            self.check_valid(json.loads((self.folder / "out" / saved).read_text()))

    def test_typical_mistakes_are_invalid(self):
        for place, value in MISTAKES:
            with self.subTest(place, value=value):
                scenario = changed(SMALL, [int(s) if s.isdigit() else s for s in place.split("/")], value)
                self.assertFalse(VALIDATOR.is_valid(scenario))
                self.rebalsim("run", self.write(scenario), status=2)

    def test_the_sample_uses_every_key(self):
        others = {name: part for name, part in DEFINITIONS.items() if not name.endswith("_config")}
        used = {(path[-1], schema["description"]) for path, schema, _ in FIELDS}
        self.assertEqual(set(described_keys(SCHEMA | {"definitions": others})), used)

    def test_the_reader_reads_no_other_key(self):
        source = "".join(path.read_text() for path in (ROOT / "sim/scenario").glob("*/*.c"))
        read = set(re.findall(r'(?:MEMBER|node_member|node_require)\([&\w]+, "([^"]+)"\)', source))
        self.assertGreater(len(read), 80)
        self.assertEqual(read - {key for key, _ in described_keys(SCHEMA)}, set())
        for path, _, _ in {id(place[2]): place for place in OBJECTS}.values():
            self.assertIn("zzz: unknown", self.refusal((*path, "zzz"), 1))

    def test_the_reader_reads_each_key_and_requires_the_same(self):
        for path, _, required in FIELDS:
            with self.subTest(path):
                if path != ("$schema",):
                    self.assertNotIn("unknown key", self.refusal(path, [[[]]]))
                if required:
                    self.assertIn(f'"{path[-1]}" is missing', self.refusal(path, ABSENT))

    def test_the_bounds_are_the_readers(self):
        for path, schema, _ in FIELDS:
            if "minimum" in schema and path != ("format",):
                with self.subTest(path):
                    least, most = schema["minimum"], schema["maximum"]
                    if least == most:  # one number stands beside some words
                        self.assertIn(f"or {most} for", self.refusal(path, most + 1))
                        continue
                    self.assertIn(f"the least is {least:.15g}\n", self.refusal(path, -1))
                    self.assertIn(f"the limit of {most:.15g}\n", self.refusal(path, 1e18))

    def test_the_defaults_are_the_readers(self):
        for path, schema, _ in FIELDS:
            if "default" in schema:
                with self.subTest(path):
                    stated, left_out = (
                        self.json("run", self.write(changed(EVERY_KEY, path, value)))
                        for value in (schema["default"], ABSENT)
                    )
                    if path[-1] == "startup":  # Leaving it out draws a warning, as a default of 0 flatters.
                        stated["warnings"] = left_out["warnings"]
                    self.assertEqual(stated, left_out)

    def test_the_settings_and_their_defaults_are_the_tables(self):
        page = (ROOT / "docs/settings.md").read_text()
        known = set()
        for name, key, value, path in [
            ("java", "client", "4.3", ("consumers", "app", "config")),
            ("librdkafka", "client", "librdkafka", ("consumers", "app", "config")),
            ("spring", "framework", "spring", ("consumers", "app", "config")),
            ("connect", "framework", "connect", ("consumers", "app", "config")),
            *((name.replace("-", "_"), "client", name, ("consumers", "app", "config")) for name in LIBRARIES),
            ("broker", "client", "4.3", ("cluster", "config")),
        ]:
            settings = DEFINITIONS[f"{name}_config"]["properties"]
            known |= set(settings)
            plain = changed(SMALL | {"cluster": {}}, ("consumers", "app", key), value)
            # A framework changes some of its client's defaults, so only its own settings are stated.
            inherited = DEFINITIONS["java_config"]["properties"] if key == "framework" else {}
            config = {own: schema.get("default") for own, schema in settings.items() if own not in inherited}
            config.pop("group.remote.assignor", None)
            if name == "kafka_go":
                # It warns of an interval for a watch that is off.
                del config["PartitionWatchInterval"], config["metadata.max.age.ms"]
            self.check_valid(changed(plain, path, config))
            self.assertEqual(
                self.json("run", self.write(changed(plain, path, config)))["fingerprint"],
                self.json("run", self.write(plain))["fingerprint"],
            )
        listed = set(re.findall(r"(?m)^(?:\| |- )?`([a-z_.]+)`", page))
        self.assertGreater(len(listed), 50)
        self.assertEqual(listed - known, set())

    def test_the_metrics_are_the_programs(self):
        self.assertEqual(
            list(DEFINITIONS["expect"]["properties"]), list(self.json("run", "crash")["metrics"])
        )


if __name__ == "__main__":
    unittest.main()
