"""From a clone, a tarball and the Debian package: each must work once the source is gone."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WAYS = ["clone", "tarball", "package/usr"]
FILES = [
    "share/man/man1/rebalsim.1*",
    "share/bash-completion/completions/rebalsim",
    "share/rebalsim/scenario.schema.json",
    "share/doc/rebalsim/README.md",
    "share/doc/rebalsim/docs/scenarios.md",
]

# About the cheapest service that leaves capacity and tune something to find.
SERVICE = {
    "duration": "2m",
    "warmup": "20s",
    "topics": {"orders": {"partitions": 2, "rate": 1}},
    "consumers": {"app": {"count": 2, "processing": "5ms", "config": {"auto.offset.reset": "earliest"}}},
    "events": [{"at": "30s", "do": "crash", "who": "app-1"}],
}

# Unoptimised, and with the same flags all three times, so that ccache compiles each file once.
FLAGS = {"CFLAGS": "-O0 -fstack-protector-strong", "CPPFLAGS": ""}
CHEAP = FLAGS | {f"DEB_{name}_SET": value for name, value in FLAGS.items()}
CHEAP["DEB_BUILD_OPTIONS"] = f"noopt noautodbgsym parallel={os.cpu_count()}"
SETUP = ["meson", "setup", "--buildtype=plain", "-Db_lto=false", "-Dtests=false"]


def run(folder, *command, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(command, cwd=folder, env=inherited | environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise AssertionError(f"{shlex.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def commit_working_tree(repository):
    """`meson dist` and `git clone` see only commits, and the checkout may have changes, or no branch."""
    for name in run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    for command in ("init", "add --all", "-c user.name=test -c user.email= commit --message=test"):
        run(repository, "git", *command.split(), GIT_CONFIG_GLOBAL=os.devnull)


def install_all(work, prefixes):
    # A room's unit names its files by their full paths, which ccache makes relative under its base folder.
    cheap = CHEAP | {"CCACHE_DIR": str(work / "cache"), "CCACHE_SLOPPINESS": "locale"}
    cheap |= {"CCACHE_BASEDIR": str(work), "TMPDIR": str(work)}

    def install(source, prefix):
        run(source, *SETUP, f"--prefix={prefix}", "build", **cheap)
        run(source, "meson", "install", "-C", "build", **cheap)

    commit_working_tree(work / "origin")
    run(work, "git", "clone", "origin", "clone")
    install(work / "clone", prefixes / "clone")

    run(work / "clone", "meson", "dist", "-C", "build", "--no-tests", "--formats=gztar")
    [tarball] = work.glob("clone/build/meson-dist/*.tar.gz")
    run(work, "tar", "-xf", tarball)
    unpacked = work / tarball.name.removesuffix(".tar.gz")
    install(unpacked, prefixes / "tarball")

    run(work, unpacked / "scripts/build-deb", prefixes, **cheap)
    [package] = prefixes.glob("*.deb")
    run(work, "dpkg-deb", "--extract", package, prefixes / "package")
    return package


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.prefixes = Path(folder.name)
        with tempfile.TemporaryDirectory() as work:
            cls.package = install_all(Path(work), cls.prefixes)

    def test_the_replay_runs_and_draws_from_any_folder(self):
        for way in WAYS:
            with self.subTest(way), tempfile.TemporaryDirectory(suffix=" any folder") as folder:
                story = run(
                    folder, self.prefixes / way / "bin/rebalsim", "run", "sticky-duplicate", "--out=out"
                )
                out = Path(folder, "out")
                self.assertIn("DOUBLE OWNERSHIP", story)
                self.assertEqual(
                    json.loads((out / "summary.json").read_text())["metrics"]["double_assigned"], 1
                )
                self.assertRegex((out / "timeline.svg").read_text(), r"(?s)C1.*</svg>\s*$")
                self.assertRegex((out / "timeline.png").read_bytes(), rb"(?s)^\x89PNG.{5000,}IEND....$")
                page = (out / "report.html").read_text()
                self.assertIn("var uPlot", page)
                self.assertIn("data-run=", page)

    def answers(self, *arguments):
        """What each installed program prints as JSON, in a folder of a user's own files."""
        for way in WAYS:
            with tempfile.TemporaryDirectory(suffix=" any folder") as folder:
                examples = self.prefixes / way / "share/doc/rebalsim/docs/example"
                shutil.copy(examples / "consumer.properties", folder)
                for log in (examples / "incident").iterdir():
                    Path(folder, f"{log.name}.gz").write_bytes(gzip.compress(log.read_bytes()))
                Path(folder, "service.json").write_text(json.dumps(SERVICE))
                yield way, json.loads(run(folder, self.prefixes / way / "bin/rebalsim", *arguments, "--json"))

    def test_it_checks_a_service(self):
        for way, found in self.answers("check", "consumer.properties", "--set=rate=1"):
            self.assertTrue(found["passes"], way)
            self.assertIn("crash", [drill["name"] for drill in found["drills"]], way)

    def test_it_diagnoses_an_incident_from_compressed_logs(self):
        logs = [f"{name}.log.gz" for name in ("billing-0", "billing-1", "billing-2", "server")]
        for way, found in self.answers("diagnose", *logs):
            [group] = found["groups"]
            self.assertEqual((group["cause"], group["culprits"]), ("crash", ["billing-1"]), way)

    def test_it_plans_capacity_and_settings(self):
        for way, found in self.answers("capacity", "service.json", "--slo=latency_max_s<=90", "--runs=1"):
            self.assertEqual((found["needs"]["steady"], found["count"]), (1, 2), way)
        for way, found in self.answers("tune", "service.json", "--slo=latency_max_s<=30", "--runs=2"):
            self.assertGreater(found["before"]["latency_max_s"], 30, way)
            self.assertLess(found["after"]["latency_max_s"], 30, way)

    def test_the_manual_and_the_completion_come_with_it(self):
        for way in WAYS:
            with self.subTest(way):
                prefix = self.prefixes / way
                for pattern in FILES:
                    self.assertEqual(len(list(prefix.glob(pattern))), 1, pattern)
                self.assertTrue(os.access(prefix / "share/rebalsim/sweep-slurm", os.X_OK))

    def test_every_link_and_picture_of_the_installed_manual_is_there(self):
        for way in WAYS:
            for page in (self.prefixes / way / "share/doc/rebalsim").rglob("*.md"):
                for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
                    self.assertTrue((page.parent / target).exists(), f"{page}: {target}")

    def test_the_package_has_the_programs_version(self):
        version = run(ROOT, "dpkg-deb", "--field", self.package, "Version")
        self.assertEqual(
            run(ROOT, self.prefixes / "package/usr/bin/rebalsim", "--version"), f"rebalsim {version}"
        )

    def test_the_package_depends_on_what_it_uses(self):
        depends = run(ROOT, "dpkg-deb", "--field", self.package, "Depends")
        for name in ("gnuplot-nox", "libc6", "libcjson", "libglib2.0", "libgsl", "libyaml", "zlib1g"):
            self.assertRegex(depends, f"(^|, ){re.escape(name)}")

    def test_lintian_has_no_complaint(self):
        run(ROOT, "lintian", "--allow-root", "--fail-on", "error,warning", self.package)


if __name__ == "__main__":
    unittest.main()
