"""Benchmarks that are scripts with their own arguments, whose output is shown as it is printed."""

import subprocess
import sys

from .page import Output


def auto_accuracy(arguments: str = "") -> Output:
    yield _printed_by(f"auto_accuracy {arguments}")


def auto_robustness(arguments: str = "") -> Output:
    yield _printed_by(f"auto_robustness {arguments}")


def auto_graphlearning(seeds: int = 10) -> Output:
    yield _printed_by(f"auto_peers graphlearning --seeds {seeds}")


def auto_crowd_kit() -> Output:
    yield _printed_by("auto_peers crowd-kit")


def _printed_by(script: str) -> str:
    command = [sys.executable, "-m", *f"benchmarks.{script}".split()]
    return f"```text\n{subprocess.check_output(command, text=True).strip()}\n```"
