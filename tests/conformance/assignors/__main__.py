"""scripts/conformance --assignors"""

from toolchain import exit_with

from assignors.check import main

if __name__ == "__main__":
    exit_with(main)
