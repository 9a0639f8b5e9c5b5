"""The content model on 100,000 generated texts."""

from tests.benchmarks.content import speed


def run(case):
    speed()
