"""The team's own models, feature vectors, the embedding model, and similar items."""

from pathlib import Path

import numpy as np
import pandas as pd

from tcrowd_desktop.analytics.models import FIGURES, model_records
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.predictions import Model
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import fold
from tcrowd_desktop.domain.wording import counted, quoted
from tcrowd_desktop.exchange import vectors as vector_files
from tcrowd_desktop.exchange.guessing.keys import key_text
from tcrowd_desktop.inference.content.embedding import Embedder
from tcrowd_desktop.inference.content.similarity import most_similar
from tcrowd_desktop.project.file import Transaction
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs.editing import configure
from tcrowd_desktop.store import models, vectors


def list_models(services: Services) -> pd.DataFrame:
    """A row per model and question: its accuracy on the tasks that people have answered, with a 95% interval."""
    found = model_records(services.fits.infer())
    return pd.DataFrame([each.figures for each in found], columns=FIGURES)


def model_contradictions(services: Services, model: str, version: str | None = None) -> pd.DataFrame:
    """The settled tasks that a model contradicts: item, question, value, predicted and score; its surest first."""
    analysis = services.fits.infer()
    found = [each for each in model_records(analysis) if fold(each.name) == fold(model)]
    found = [each for each in found if version is None or fold(each.version) == fold(version)]
    if not found:
        raise InputError(f"This project has no predictions of the model {quoted(model)}.")
    names, found = analysis.names, [each for each in found if each.version == found[-1].version]
    tasks = np.concatenate([each.contradicted for each in found])
    values = {
        "value": names.values(tasks, analysis.estimate.value[tasks]),
        "predicted": names.values(tasks, np.concatenate([each.predicted for each in found])),
        "score": np.concatenate([each.confidence for each in found]),
    }
    return pd.DataFrame(names.tasks(tasks) | values).sort_values(
        "score", ascending=False, kind="stable", ignore_index=True
    )


def model_predictions(services: Services) -> pd.DataFrame:
    """All that was imported: model, version, item, question, value and score."""
    analysis = services.fits.latest()
    given, names = analysis.snapshot.predictions(), analysis.names
    who = pd.DataFrame([(each.name, each.version) for each in given.models], columns=["model", "version"])
    what = names.tasks(given.task) | {"value": names.values(given.task, given.value), "score": given.score}
    return who.iloc[given.model].reset_index(drop=True).assign(**what)


def exclude_model(tx: Transaction, name: str, excluded: bool = True, version: str | None = None) -> None:
    """An excluded model's predictions are kept, but are no evidence. Without a `version`, it is for all of them."""
    changing = [id_ for id_ in _ids(tx, name, version) if models.load(tx.db)[id_].excluded != excluded]
    for id_ in changing:
        models.exclude(tx.db, id_, excluded)
    if changing:
        tx.record(f"{'Excluded' if excluded else 'Included'} the model {name}", new_epoch=True)


def delete_model(tx: Transaction, name: str, version: str | None = None) -> None:
    """With its predictions. Without a `version`, all of them go."""
    for id_ in _ids(tx, name, version):
        models.delete(tx.db, id_)
    tx.record(f"Deleted the model {name}", new_epoch=True)


def _ids(tx: Transaction, name: str, version: str | None) -> list[int]:
    named = {id_: model for id_, model in models.load(tx.db).items() if fold(model.name) == fold(name)}
    if ids := [id_ for id_, model in named.items() if version is None or fold(model.version) == fold(version)]:
        return ids
    raise InputError(f"This project has no model {quoted(Model(name, version or '').title)}.")


def import_features(services: Services, source: str | Path | pd.DataFrame, name: str = "") -> int:
    """A vector per item, from a frame, a table or a .npz file. Vectors of one `name` have one length, and replace
    the items' earlier ones. Returns how many there were."""
    if isinstance(source, pd.DataFrame):
        keys, matrix = vector_files.from_frame(source)
    elif Path(source).suffix.lower() == ".npz":
        keys, matrix = vector_files.read_arrays(Path(source))
    else:
        keys, matrix = vector_files.read_table(Path(source))
    name = name.strip() or "features"
    with services.file.write() as tx:
        snapshot, known = tx.snapshot(), vectors.sources(tx.db)
        places = snapshot.items.index.get_indexer([key_text(str(key)) for key in keys])
        if len(keys) != len(matrix) or pd.Index(places[places >= 0]).has_duplicates:
            raise InputError("Give each item one feature vector.")
        if (places < 0).any():
            first = quoted(keys[int(places.argmin())])
            raise InputError(f"This project lacks {counted((places < 0).sum(), 'item')} of these, such as {first}.")
        if name in known and known[name][1] != matrix.shape[1]:
            raise InputError(
                f"The features {quoted(name)} have {known[name][1]:,} numbers each, and these have "
                f"{matrix.shape[1]:,}; give them another name, or delete those first."
            )
        vectors.put(tx.db, name, snapshot.items.ids[places], matrix)
        tx.record(f"Imported {counted(len(keys), 'feature vector')}", new_epoch=True)
    return len(keys)


def list_features(tx: Transaction) -> pd.DataFrame:
    """Each set of imported vectors: name, n_items and length."""
    rows = [(name, *sizes) for name, sizes in vectors.sources(tx.db).items()]
    return pd.DataFrame(rows, columns=["name", "n_items", "length"])


def delete_features(tx: Transaction, name: str = "features") -> None:
    if not vectors.delete(tx.db, name):
        raise InputError(f"This project has no features {quoted(name)}.")
    tx.record(f"Deleted the features {name}", new_epoch=True)


def use_embedding_model(services: Services, source: str | Path | None) -> None:
    """A folder, or a name on the Hugging Face hub, which is downloaded now. None goes back to the words alone."""
    if source is not None:
        Embedder(source, download=True)(["A first text shows whether the model runs."])
        source = Path(source).absolute() if Path(source).is_dir() else source
    with services.file.write() as tx:
        configure(tx, embedding_model=source and str(source))


def embedding_problem(services: Services) -> str | None:
    """Why new texts could not be embedded."""
    return services.content.problem if services.file.snapshot().settings.embedding_model else None


def similar_items(services: Services, item: object, count: int = 20, progress: Progress | None = None) -> pd.DataFrame:
    """The items whose visible content is most like this one's: item, and similarity from 0 to 1."""
    if count < 1:
        raise InputError("The number of similar items must be at least 1.")
    snapshot = services.file.snapshot()
    place, features = snapshot.item_index(item), services.content.features(snapshot, progress or Progress())
    found, similarity = most_similar(features, place, count) if features.meaning else (np.zeros(0, int), np.zeros(0))
    return pd.DataFrame({"item": snapshot.items.keys[found], "similarity": similarity})
