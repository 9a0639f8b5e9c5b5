"""The cache of fits to a project's answers."""

import hashlib
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from tcrowd_desktop.analytics.figures import Insight
from tcrowd_desktop.analytics.result import Analysis, Names
from tcrowd_desktop.domain.errors import StorageError
from tcrowd_desktop.domain.likelihood import Iteration, Parameters
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.inference.em import Run, Stop, Trace
from tcrowd_desktop.inference.methods import fit, method_named, updated
from tcrowd_desktop.project.content_model import ContentModel
from tcrowd_desktop.project.file import ProjectFile
from tcrowd_desktop.project.locking import holds_database_lock, serialize
from tcrowd_desktop.store import results

_KEEP_EVERY = 60.0  # seconds; storing a result holds the file, and workers' submits wait for it
_FEW = 0.01  # of the answers
_REFIT_GROWTH = 1.15


class Fits:
    """The database lock guards the cached results. They are computed outside it, so a slow thread may finish after
    one that started later; its result is then returned to its caller, but not cached."""

    def __init__(self, file: ProjectFile, content: ContentModel) -> None:
        self._file, self._content = file, content
        self._update_lock = threading.Lock()  # concurrent calls of `latest` share one result
        self._unaided: Analysis | None = None  # the last full run, from the answers alone
        self._fitted: Analysis | None = None  # the same, with the evidence of content and models
        self._evidence_version = 0  # the `ContentModel.version` that `_fitted` includes
        self._applied: Analysis | None = None  # its parameters, applied to later answers
        self._updated: Analysis | None = None  # one of those two, with a few more answers taken in
        self._unkept: Analysis | None = None
        self._kept_at = -math.inf
        self.insight: Insight | None = None  # the last figures that were worked out

    @property
    def last(self) -> Analysis | None:
        """The last full run, however old. It never waits."""
        return self._fitted

    def infer(
        self, progress: Progress | None = None, on_step: Callable[[Iteration], object] = lambda step: None
    ) -> Analysis:
        """The finished result for the answers as they stand. Other verbs go on meanwhile."""
        unaided = self._fit_answers(progress, on_step)
        if unaided.estimate.trace.stop is not Stop.CANCELLED:
            self._content.learn(unaided, progress or Progress())
        return self._aided(unaided)

    def fit(
        self, progress: Progress | None = None, on_step: Callable[[Iteration], object] = lambda step: None
    ) -> Analysis:
        """`infer` without the wait for the content model, whose last evidence it takes."""
        return self._aided(self._fit_answers(progress, on_step))

    def learn(self, progress: Progress) -> bool:
        """Train the content model on the last fit. Returns whether `fit` now has new evidence."""
        with self._file.db.lock:
            unaided, snapshot = self._unaided, self._file.snapshot()
        if unaided is None or unaided.snapshot.model_key != snapshot.model_key:
            return False
        now = _rebased(unaided, snapshot) if unaided.snapshot.data_key == snapshot.data_key else unaided
        return self._content.learn(now, progress)

    def _aided(self, unaided: Analysis) -> Analysis:
        snapshot = unaided.snapshot
        with self._file.db.lock:
            last, evidence, version = self._fitted, self._content.evidence(snapshot), self._content.version
        # All estimates from one fit of the workers share its `parameters`.
        if last and last.estimate.parameters is unaided.estimate.parameters and last.estimate.evidence is evidence:
            return _rebased(last, snapshot)
        analysis = Analysis.of(snapshot, unaided.estimate.with_evidence(evidence)) if evidence else unaided
        with self._file.db.lock:
            if (_get_recency(analysis), version) >= (_get_recency(self._fitted), self._evidence_version):
                self._fitted, self._applied, self._updated = analysis, None, None
                self._evidence_version = version
        return analysis

    def _fit_answers(self, progress: Progress | None, on_step: Callable[[Iteration], object]) -> Analysis:
        """Warm-started from the last fit."""
        with self._file.db.lock:
            last, snapshot = self._unaided, self._file.snapshot()
        if last and last.snapshot.data_key == snapshot.data_key and last.estimate.trace.stop is not Stop.CANCELLED:
            return _rebased(last, snapshot)
        start, trace = self._start(snapshot, last)
        run = Run(start, progress=progress or Progress(), on_step=on_step)
        estimate = fit(snapshot.table, snapshot.settings.method, replace(run, max_iterations=0) if trace else run)
        if trace:
            estimate = replace(estimate, trace=trace)
        analysis = Analysis.of(snapshot, estimate)
        # Inside a caller's transaction, saving the result would count as a change of the caller's.
        can_save = not holds_database_lock(self._file.db)
        with self._file.db.lock:
            if _get_recency(analysis) >= _get_recency(self._unaided):
                self._unaided = analysis
                if not trace and estimate.trace.stop is not Stop.CANCELLED:
                    self._unkept = analysis
                    if can_save and time.monotonic() > self._kept_at + _KEEP_EVERY:
                        self._keep(analysis)
        return analysis

    def latest(self) -> Analysis:
        """A result that reflects every answer, without waiting for a fit: the last one's parameters are applied as
        they are. With nothing fitted yet, it is `fit`."""
        db = self._file.db
        with serialize(self._update_lock, db):
            with db.lock:
                snapshot = self._file.snapshot()
                fitted, applied, _ = cached = self._fitted, self._applied, self._updated
            for known in cached:
                if known and known.snapshot.data_key == snapshot.data_key:
                    return _rebased(known, snapshot)
            if fitted is None or fitted.snapshot.model_key != snapshot.model_key:
                return self.fit()
            base = next((b for b in (fitted, applied) if b and _few_answers_behind(b.snapshot, snapshot)), None)
            if base:
                analysis = Analysis.of(snapshot, updated(base.estimate, snapshot.table, snapshot.settings.method))
            else:
                analysis = _apply_parameters(fitted, snapshot)
            with db.lock:
                newest = max(map(_get_recency, (self._applied, self._updated)))
                if self._fitted is fitted and _get_recency(analysis) >= newest:
                    self._applied, self._updated = (self._applied, analysis) if base else (analysis, None)
            return analysis

    def for_handouts(self) -> Analysis:
        """`latest`, but the workers' quality is learned afresh whenever the answers have grown by a share.
        The window sees to that by itself; a script that only hands out and submits does not."""
        with self._file.db.lock:
            fitted, snapshot = self._fitted, self._file.snapshot()
        if fitted and len(snapshot.table) > _REFIT_GROWTH * len(fitted.table):
            self.fit()
        return self.latest()

    def discard_after(self, revision: int) -> None:
        """Drop the results of snapshots that are newer than `revision`. The caller holds the database lock."""

        def keep_committed(analysis: Analysis | None) -> Analysis | None:
            return analysis if analysis and analysis.snapshot.revision <= revision else None

        cached = self._unaided, self._fitted, self._applied, self._updated, self._unkept
        self._unaided, self._fitted, self._applied, self._updated, self._unkept = map(keep_committed, cached)
        if self.insight and not keep_committed(self.insight.analysis):
            self.insight = None

    def close(self) -> None:
        with self._file.db.lock:
            if self._unkept:
                self._keep(self._unkept)

    def _start(self, snapshot: Snapshot, last: Analysis | None) -> tuple[Parameters, Trace | None]:
        """Parameters to start from and, if they were fitted to these very answers, their trace."""
        if last and _signature(last.snapshot) == _signature(snapshot):
            return last.estimate.parameters, None
        with self._file.db.transaction():
            data_signature, arrays = results.load(self._file.db, _signature(snapshot))
        steps, stop = arrays.pop("trace_steps", ()), arrays.pop("trace_stop", "")
        if data_signature != _data_signature(snapshot):
            return arrays, None
        return arrays, Trace(tuple(Iteration(*step) for step in np.asarray(steps).tolist()), Stop(str(stop)))

    def _keep(self, analysis: Analysis) -> None:
        self._unkept, self._kept_at = None, time.monotonic()
        trace = analysis.estimate.trace
        arrays = {
            **analysis.estimate.parameters,
            "trace_steps": np.array([(step.objective, step.change) for step in trace.steps]),
            "trace_stop": np.array(trace.stop.value),
        }
        # The result can be computed again, so a read-only project is still worth reading.
        with suppress(StorageError), self._file.db.transaction(write=True):
            results.save(self._file.db, _signature(analysis.snapshot), _data_signature(analysis.snapshot), arrays)


def _get_recency(analysis: Analysis | None) -> tuple[int, bool]:
    """Return a sort key: by revision, and within a revision a cancelled fit before a finished one."""
    if analysis is None:
        return -1, False
    return analysis.snapshot.revision, analysis.estimate.trace.stop is not Stop.CANCELLED


def _apply_parameters(fitted: Analysis, snapshot: Snapshot) -> Analysis:
    """Apply the parameters and the evidence of `fitted` to all answers of `snapshot`, without iterating."""
    estimate = fit(snapshot.table, snapshot.settings.method, Run(fitted.estimate.parameters, max_iterations=0))
    estimate = replace(estimate, trace=fitted.estimate.trace).with_evidence(fitted.estimate.evidence)
    return Analysis.of(snapshot, estimate)


def _few_answers_behind(old: Snapshot, new: Snapshot) -> bool:
    """Whether `new` differs only by a few answers at its end."""
    count, last = len(old.answer_ids), old.answer_ids[-1:].tolist()
    (model, workers, _, known), (new_model, new_workers, _, new_known) = old.data_key, new.data_key
    appended = new.answer_ids[count - 1 : count].tolist() == last and len(new.answer_ids) - count <= _FEW * count
    return appended and (model, workers, known) == (new_model, new_workers, new_known)


def _rebased(analysis: Analysis, snapshot: Snapshot) -> Analysis:
    """The same estimate, with today's names and hand-outs."""
    if analysis.snapshot is snapshot:
        return analysis
    return Analysis(analysis.table, analysis.estimate, Names.of(snapshot, analysis.estimate), snapshot)


def _signature(snapshot: Snapshot) -> str:
    """Equal where one fit's parameters can start another."""
    return f"{method_named(snapshot.settings.method).title} {snapshot.epoch}"


def _data_signature(snapshot: Snapshot) -> str:
    return hashlib.sha256(repr(snapshot.data_key).encode()).hexdigest()
