"""The workers' page, on loopback, with up to fifty simulated workers and inference running."""

from tcrowd_desktop import Project
from tests.benchmarks import workers_page
from tests.benchmarks.speed.cases import valid_values
from tests.benchmarks.speed.measuring import line

SECONDS = 20


def run(case):
    with Project.open(case.copy("browser")) as project:
        project.configure(auto_refill=True)
        outcome = workers_page.serve(
            project, SECONDS, think=1.0, documents=valid_values(case.questions) if case.has_documents else {}
        )
    for name, (median, high, longest) in outcome.times.items():
        line(f"{name}, median", median, note=f"95th percentile {1000 * high:,.0f} ms, longest {1000 * longest:,.0f} ms")
    print(f"  {outcome.acknowledged:,} answers acknowledged, {outcome.lost} lost, {outcome.doubled} doubled")
    assert not (outcome.lost or outcome.doubled or outcome.errors)
