"""scripts/conformance --assignors"""

import subprocess
import sys

import maven

from assignors.check import main

if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (maven.Unavailable, subprocess.CalledProcessError, OSError) as failure:
        print(f"conformance: {failure}", file=sys.stderr)
        sys.exit(3)
