"""Where the harness's programs are, and where what is built from them is kept."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import maven

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"


def built(name: str, sources: list[Path], build: Callable[[Path], object]) -> Path:
    """A folder that `build` fills, once for each state of the sources."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    folder = maven.CACHE / f"{name}-{digest}"
    if not folder.exists():
        maven.CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=maven.CACHE) as draft:
            build(Path(draft))
            shutil.copytree(draft, folder, dirs_exist_ok=True)
    return folder
