"""`python -m benchmarks DATA [NAME...]`: run benchmarks, and print their figures."""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

from sayso_core.settings import configure

NAMES = [
    "mining",
    "larger_encoder",
    "complete_link",
    "mining_speed",
    "feedback",
    "active_learning",
    "feedback_speed",
    "decisions",
    "classifiers",
    "classifier_speed",
    "audit",
    "trees",
    "workbench",
    "width",
    "languages",
    "workers",
    "scale",
    "labellers",
    "export",
    "archives",
    "new_intents",
    "new_intents_speed",
    "faults",
    "load",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of corpora.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Of {', '.join(NAMES)}.")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    # A local stack of its own, in a folder that root's unprivileged PostgreSQL can enter.
    with tempfile.TemporaryDirectory(prefix="sayso-benchmarks-", dir="/var/tmp") as home:
        Path(home).chmod(0o711)
        configure(home=home, url="", token="", database_url="", redis_url="")
        for name in options.names or NAMES:
            print(f"{name} ({os.cpu_count()} cores)", flush=True)
            results = import_module(f"benchmarks.{name}").run(options.data.resolve())
            for figure, value in results.items():
                print(f"  {figure:<72} {value:>12,.{0 if value == int(value) else 3}f}", flush=True)


main()
