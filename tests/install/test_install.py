"""From a clone, a tarball and the Debian package: each must work once the source is gone."""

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
        for name in ("gnuplot-nox", "libc6", "libcjson", "libglib2.0", "libgsl"):
            self.assertRegex(depends, f"(^|, ){re.escape(name)}")

    def test_lintian_has_no_complaint(self):
        run(ROOT, "lintian", "--allow-root", "--fail-on", "error,warning", self.package)


if __name__ == "__main__":
    unittest.main()
