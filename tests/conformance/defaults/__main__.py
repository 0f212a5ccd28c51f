"""scripts/conformance --defaults"""

from toolchain import exit_with

from defaults.check import main

if __name__ == "__main__":
    exit_with(main)
