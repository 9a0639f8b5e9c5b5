"""Starting a project like an earlier one."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from tcrowd_desktop.domain.settings import Settings
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.domain.team import Role, Worker
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.store import fields, questions, reputations, state, workers

# A record counts for half of the checked answers behind it, so it halves with each project, and the first few dozen
# checked answers on new material outweigh it.
_FADING, _MOST_PRIOR_ANSWERS = 0.5, 30.0
_OWN_SETTINGS = ("budget_answers", "budget_money", "demo_seed")


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    snapshot: Snapshot
    team: list[Worker]  # each with their record


def template_of(services: Services) -> Template:
    analysis = services.fits.infer()
    snapshot, table = analysis.snapshot, analysis.table
    checked = np.bincount(table.worker[table.checked[table.task]], minlength=table.n_workers)
    team = []
    for worker, accuracy, count in zip(snapshot.workers, analysis.estimate.quality.value, checked, strict=True):
        weight = min(_FADING * (count + (worker.prior_answers or 0)), _MOST_PRIOR_ANSWERS)
        if worker.role is Role.PERSON:
            known = float(accuracy) if count else worker.prior_accuracy
            team.append(replace(worker, prior_accuracy=known, prior_answers=float(weight) or None))
    return Template(services.file.path.stem, snapshot, team)


def start_like(tx: Transaction, template: Template) -> None:
    """Fill an empty project with the questions, guidelines, layout, settings and team, but no budget and no links."""
    db, snapshot = tx.db, template.snapshot
    for question in snapshot.questions:
        questions.put(db, question)
    fields.replace(db, snapshot.fields)
    defaults = asdict(Settings())
    chosen = {name: value for name, value in asdict(snapshot.settings).items() if value != defaults[name]}
    state.put_settings(db, {name: value for name, value in chosen.items() if name not in _OWN_SETTINGS})
    for reputation in snapshot.reputations:
        reputations.put(db, reputation)
    workers.add(db, [worker.name for worker in template.team])
    for id_, worker in zip(workers.load(db)[0], template.team, strict=True):
        workers.update(db, id_, worker)
    tx.record(f"Started like {template.name}", new_epoch=True)
