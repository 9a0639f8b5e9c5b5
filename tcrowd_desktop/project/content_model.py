"""Learning from a project's items and models. It is slow, so only work that may wait asks for it."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.batch import slices
from tcrowd_desktop.domain.errors import InputError, StorageError
from tcrowd_desktop.domain.kinds import Content, Storage
from tcrowd_desktop.domain.predictions import ModelPredictions
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.inference.content.embedding import Embedder
from tcrowd_desktop.inference.content.evidence import Evidence
from tcrowd_desktop.inference.content.features import Features, extract, text_of
from tcrowd_desktop.inference.content.learning import learn
from tcrowd_desktop.inference.content.saving import from_arrays, to_arrays
from tcrowd_desktop.inference.em import Stop
from tcrowd_desktop.project.file import ProjectFile
from tcrowd_desktop.project.locking import serialize
from tcrowd_desktop.store import items, results, vectors

_ITEMS_AT_ONCE = 5000  # workers' submits wait while the file is read
_TEXTS_AT_ONCE = 256
_MOST_KEPT = 100_000_000  # bytes of evidence in the file


@dataclass(frozen=True, eq=False)
class _Learned:
    analysis: Analysis  # from the answers alone
    evidence: Evidence | None
    is_kept: bool = False  # in the file


class ContentModel:
    def __init__(self, file: ProjectFile) -> None:
        self._file = file
        self._training_lock = threading.Lock()  # concurrent callers share one result
        self._of_fields: tuple[bytes, Features] | None = None  # by a digest of the content, since they are slow
        self._features: tuple[tuple[int, str | None], Features] | None = None  # by epoch and embedding model
        self._learned: _Learned | None = None  # guarded by the database lock
        self.version = 0  # incremented whenever `_learned` is replaced
        self.problem: str | None = None  # why the embedding model could not be used

    def evidence(self, snapshot: Snapshot) -> Evidence | None:
        """What was last learned, as far as it holds for this snapshot. The caller holds the database lock."""
        last = self._learned
        if last is None or last.evidence is None:
            return None
        old = last.analysis.snapshot
        if _sources(old) != _sources(snapshot) or _questions(old) != _questions(snapshot):
            return None
        if old.epoch == snapshot.epoch:
            return last.evidence
        if old.models and any(question.codec.storage is Storage.DOCUMENT for question in old.questions):
            return None  # documents are numbered afresh in each epoch
        return last.evidence.of_items(pd.Index(old.items.ids).get_indexer(snapshot.items.ids))

    def learn(self, analysis: Analysis, progress: Progress) -> bool:
        """From a fit to the answers alone. Returns whether the evidence is new."""
        snapshot, table = analysis.snapshot, analysis.table
        if self._has_learned(analysis):
            return False
        if self._learned is None and (kept := self._kept(snapshot)):
            with self._file.db.lock:
                if self._learned is None:
                    self._publish(_Learned(analysis, kept, is_kept=True))
            if self._has_learned(analysis):
                return True
        can_use_content = snapshot.settings.learn_from_content and (table.labelled | table.numeric).any()
        features = self.features(snapshot, progress) if can_use_content else Features()
        predictions = snapshot.predictions() if snapshot.models else ModelPredictions()
        with serialize(self._training_lock, self._file.db):
            if self._has_learned(analysis):
                return True
            progress.update("Learning from the items")
            evidence = learn(analysis.estimate, features, snapshot.settings.method, predictions.counted(), progress)
            return self._publish(_Learned(analysis, evidence))

    def _publish(self, learned: _Learned) -> bool:
        """Cache `learned` unless the cache has a higher revision. Return whether the evidence changed."""
        with self._file.db.lock:
            previous = self._learned
            if previous and previous.analysis.snapshot.revision > learned.analysis.snapshot.revision:
                return False
            self._learned = learned
            self.version += 1
        return bool(learned.evidence or (previous and previous.evidence))

    def discard_after(self, revision: int, epoch: int) -> None:
        """Drop what was computed from a later `revision` or `epoch`. The caller holds the database lock."""
        if self._learned and self._learned.analysis.snapshot.revision > revision:
            self._learned = None
        if (cached := self._features) and cached[0][0] > epoch:
            self._features = None

    def close(self) -> None:
        """Keeps the evidence in the file, so that the next command on the same answers need not learn it again."""
        last, self._learned = self._learned, None
        if not (last and last.evidence) or last.is_kept or self.problem:
            return
        arrays = to_arrays(last.evidence)
        fits = sum(each.nbytes for each in arrays.values()) <= _MOST_KEPT
        is_plain = not any(each.dtype.hasobject for each in arrays.values())  # predicted documents are not
        if fits and is_plain and last.analysis.estimate.trace.stop is not Stop.CANCELLED:
            with suppress(StorageError), self._file.db.transaction(write=True):
                results.save(self._file.db, results.EVIDENCE, _signature(last.analysis.snapshot), arrays)

    def _kept(self, snapshot: Snapshot) -> Evidence | None:
        with self._file.db.transaction():
            if not results.is_saved(self._file.db, results.EVIDENCE, _signature(snapshot)):
                return None
            return from_arrays(results.load(self._file.db, results.EVIDENCE)[1])

    def _has_learned(self, analysis: Analysis) -> bool:
        last = self._learned and self._learned.analysis
        return bool(
            last and last.estimate is analysis.estimate and _sources(last.snapshot) == _sources(analysis.snapshot)
        )

    def features(self, snapshot: Snapshot, progress: Progress) -> Features:
        db, model = self._file.db, snapshot.settings.embedding_model
        with db.lock:
            cached = self._features
        if cached and cached[0] == (snapshot.epoch, model):
            return cached[1]
        del cached  # a local reference would keep the outdated features in memory
        progress.update("Reading the items")
        with db.transaction():
            has_content = items.has_content(db)
            imported = [vectors.load(db, source, snapshot.items.ids) for source in vectors.sources(db)]
        content = self.visible_content(snapshot) if has_content else []
        embeddings = self._embeddings(content, model, progress) if model and content else np.zeros(0)
        digest = hashlib.blake2b()
        for fields in content:
            digest.update(repr(fields).encode())
        with serialize(self._training_lock, db):
            extracted = self._of_fields
            if not extracted or extracted[0] != digest.digest():
                extracted = self._of_fields = self._features = None  # frees their memory before the extraction
                extracted = self._of_fields = digest.digest(), extract(content, progress)
            features = extracted[1]
            if embeddings.any():
                features = features.with_vectors(embeddings, of_media=False)
            for each in imported:
                features = features.with_vectors(each)
            self._features = (snapshot.epoch, model), features
        return features

    def visible_content(self, snapshot: Snapshot) -> list[Content]:
        everything = np.arange(snapshot.answers.n_items)
        parts = slices(len(everything), _ITEMS_AT_ONCE)
        return [fields for part in parts for fields in snapshot.answers.content(everything[part])]

    def _embeddings(self, content: list[Content], model: str, progress: Progress) -> Floats:
        """The file keeps them by text, so each text is embedded once, and an edited or hidden field leaves no trace."""
        db, self.problem = self._file.db, None
        texts = [text_of(fields) for fields in content]
        digests = (hashlib.blake2b(f"{model}\n{text}".encode(errors="replace"), digest_size=8) for text in texts)
        checksums = np.frombuffer(b"".join(each.digest() for each in digests), "<i8")
        with db.transaction():
            stored = vectors.embedded(db)
        first = np.unique(checksums, return_index=True)[1]
        missing = np.array([k for k in first[~np.isin(checksums[first], stored)] if texts[k]], int)
        try:
            if len(missing):
                db.require_writable()
                embed = Embedder(model)
            for part in slices(len(missing), _TEXTS_AT_ONCE):
                progress.update("Embedding the items' text", part.start / len(missing))
                found = embed([texts[k] for k in missing[part]])
                with db.transaction(write=True):
                    vectors.put_embeddings(db, checksums[missing[part]], found)
        except (InputError, StorageError) as error:
            self.problem = str(error)
        if not np.isin(stored, checksums).all():
            with suppress(StorageError), db.transaction(write=True):
                vectors.keep_embeddings(db, checksums)
        with db.transaction():
            return vectors.load_embeddings(db, checksums)


def _signature(snapshot: Snapshot) -> str:
    """Equal where the same would be learned."""
    key = version("tcrowd-desktop"), snapshot.data_key, _sources(snapshot)
    return hashlib.sha256(repr(key).encode()).hexdigest()


def _sources(snapshot: Snapshot) -> object:
    settings = snapshot.settings
    return settings.learn_from_content, settings.embedding_model, settings.method, snapshot.models


def _questions(snapshot: Snapshot) -> object:
    asked = [(question.kind, question.optional) for question in snapshot.questions]
    return asked, snapshot.question_ids.tolist(), [ids.tolist() for ids in snapshot.label_ids]
