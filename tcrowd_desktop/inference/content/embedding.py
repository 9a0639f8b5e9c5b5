"""Sentence embeddings from an ONNX model that the operator has picked."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.items import on_network
from tcrowd_desktop.domain.wording import quoted

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_MOST_TOKENS = 256
_TEXTS_PER_RUN = 16


class Embedder:
    """`source` is a folder, or the name of a model on the Hugging Face hub, which is fetched only on `download`."""

    def __init__(self, source: str | Path, download: bool = False) -> None:
        try:
            import onnxruntime
            from tokenizers import Padding, Tokenizer, Truncation
        except ImportError:
            raise InputError("Embedding models need the extra `embeddings`; docs/install.md has the command.") from None
        if on_network(str(source)):
            raise InputError("An embedding model must be on this computer; copy its folder here.")
        folder = Path(source) if Path(source).is_dir() else _from_hub(str(source), download)
        model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
        if model is None or not (folder / _TOKENIZER_FILE).is_file():
            raise InputError(f"{quoted(source)} is no embedding model: it needs model.onnx and {_TOKENIZER_FILE}.")
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the window needs the processor too
        try:
            tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE))
            self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower class
            raise InputError(f"The embedding model {quoted(source)} cannot be read: {error}") from error
        tokenizer.truncation, tokenizer.padding = Truncation(_MOST_TOKENS), Padding()
        self._tokenizer = tokenizer.compile()

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A vector of length 1 per text."""
        order = np.argsort([len(text) for text in texts], kind="stable")  # texts of like length need little padding
        runs = np.array_split(order, -(-len(texts) // _TEXTS_PER_RUN))
        run_vectors = [self._mean_of_tokens([texts[k] for k in run.tolist()]) for run in runs]
        vectors = np.concatenate(run_vectors)[np.argsort(order)]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)

    def _mean_of_tokens(self, texts: list[str]) -> Floats:
        encoded = self._tokenizer.encode_batch(texts)
        ids, mask = (
            np.array([getattr(each, name) for each in encoded], np.int64) for name in ("ids", "attention_mask")
        )
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {each.name: given[each.name] for each in self._session.get_inputs()})[0]
        return output if output.ndim == 2 else (output * mask[:, :, None].astype(np.float32)).sum(axis=1)


def _from_hub(name: str, download: bool) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(name, allow_patterns=[*_MODEL_FILES, _TOKENIZER_FILE], local_files_only=not download)
        )
    except Exception as error:  # its errors come from several HTTP libraries
        if not download:
            raise InputError(f"The embedding model {quoted(name)} is not on this computer; pick it again.") from error
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{quoted(name)} is no folder, and could not be downloaded from Hugging Face: {cause}"
        ) from error
