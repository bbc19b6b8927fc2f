"""A sentence encoder with ONNX weights, run by ONNX Runtime without torch."""

import json
import logging
import platform
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from ..errors import RelsimError
from .encoder_config import POOLING_FILE, modules_of, pooling_file, read_config

logger = logging.getLogger("spacy_relsim")

_TOKENS_A_BATCH = 2048
_TEXTS_TOKENIZED_AT_ONCE = 8192
_USUAL_MAX_TOKENS = 512
_MODULES = {"Transformer", "Pooling", "Normalize"}


def _weighted_mean(tokens: np.ndarray) -> np.ndarray:
    return np.average(tokens, axis=1, weights=np.arange(1, tokens.shape[1] + 1))


# By sentence-transformers' name: the flag that its older configs use, and the pooling of an unpadded batch.
_POOLINGS: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "cls": ("cls_token", lambda tokens: tokens[:, 0]),
    "max": ("max_tokens", lambda tokens: tokens.max(axis=1)),
    "mean": ("mean_tokens", lambda tokens: tokens.mean(axis=1)),
    "mean_sqrt_len_tokens": (
        "mean_sqrt_len_tokens",
        lambda tokens: tokens.sum(axis=1) / tokens.shape[1] ** 0.5,
    ),
    "weightedmean": ("weightedmean_tokens", _weighted_mean),
    "lasttoken": ("lasttoken", lambda tokens: tokens[:, -1]),
}


def best_weights(files: Collection[str]) -> str | None:
    """Among a model's files, the ONNX weights to run: int8 if it has them for this processor."""
    is_arm = platform.machine().lower() in ("arm64", "aarch64")
    names = ("model_qint8_arm64" if is_arm else "model_quint8_avx2", "model_quantized", "model_int8", "model")
    paths = (f"{folder}{name}.onnx" for name in names for folder in ("onnx/", ""))
    return next((path for path in paths if path in files), None) if "tokenizer.json" in files else None


def runnable_weights(folder: Path) -> Path | None:
    """The folder's ONNX weights, unless it has none, or has layers that they leave out."""
    files = {path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("onnx/*"))}
    weights = best_weights(files)
    return folder / weights if weights and modules_of(folder).keys() <= _MODULES else None


class OnnxEncoder:
    """Called with texts, it gives a row of float32 for each."""

    def __init__(self, folder: Path, weights: Path, max_tokens: int | None = None) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = cpu_count(), 4
        try:
            self._tokenizer = _tokenizer(folder, max_tokens)
            self._session = onnxruntime.InferenceSession(str(weights), options, ["CPUExecutionProvider"])
        except Exception as error:  # neither library has a narrower class
            raise RelsimError(f"The encoder in {folder} is damaged ({error}). Download it again.") from None
        self._folder, modules = folder, modules_of(folder)
        self._poolings = _poolings(pooling := pooling_file(folder))
        self._pools_prompt = read_config(pooling).get("include_prompt", True)
        self._is_normalised = "Normalize" in modules
        self._is_lowered = read_config(folder / "sentence_bert_config.json").get("do_lower_case")

    def __call__(self, texts: Sequence[str], prompt: str = "") -> np.ndarray:
        if not len(texts):
            return self(["a"])[:0]
        skipped = 0 if self._pools_prompt or not prompt else self._length_of(prompt)
        batches = self._batches([prompt + text for text in texts] if prompt else texts)
        rows, vectors = zip(*((rows, self._encode(ids, skipped)) for rows, ids in batches), strict=True)
        return np.vstack(vectors)[np.argsort(np.concatenate(rows))]

    def _length_of(self, prompt: str) -> int:
        """Its tokens at the start of a text, without those that close one."""
        alone, followed = (one.ids for one in self._tokenizer.encode_batch([prompt, prompt + "a"]))
        return next((at for at, token in enumerate(alone) if [token] != followed[at : at + 1]), len(alone))

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows of `texts` with their token ids. A batch has texts of one length, so it needs no padding."""
        for start in range(0, len(texts), _TEXTS_TOKENIZED_AT_ONCE):
            part = list(texts[start : start + _TEXTS_TOKENIZED_AT_ONCE])
            part = [text.lower() for text in part] if self._is_lowered else part
            ids = [encoding.ids for encoding in self._tokenizer.encode_batch(part)]
            for length, group in groupby(
                sorted((len(own), row) for row, own in enumerate(ids)), lambda p: p[0]
            ):
                rows, size = [row for _, row in group], max(1, _TOKENS_A_BATCH // max(1, length))
                for first in range(0, len(rows), size):
                    batch = rows[first : first + size]
                    yield start + np.array(batch), np.array([ids[row] for row in batch], np.int64)

    def _encode(self, ids: np.ndarray, skipped: int = 0) -> np.ndarray:
        if not ids.size:
            return np.zeros_like(self._encode(np.zeros((len(ids), 1), np.int64)))
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.ones_like(ids).cumsum(axis=1) - 1,
        }
        try:
            tokens = self._session.run(None, {i.name: inputs[i.name] for i in self._session.get_inputs()})[0]
            if tokens.ndim != 3:
                raise ValueError("it gives no vector for each token")
        except Exception as error:  # ONNX Runtime has no narrower class
            raise RelsimError(
                f"The model in {self._folder} does not run as a sentence encoder ({error}). Name another."
            ) from None
        own = tokens[:, min(skipped, tokens.shape[1] - 1) :]
        pooled = [_POOLINGS[name][1](tokens if name == "cls" else own) for name in self._poolings]
        vectors = np.hstack(pooled).astype(np.float32)
        if self._is_normalised:
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return vectors


def _poolings(path: Path) -> list[str]:
    if not (config := read_config(path)):
        logger.warning(
            "The encoder does not say how it pools, so the mean of its tokens is taken. That is wrong for "
            "some, such as BGE. To be sure, download it again, or copy the original model's %s to %s.",
            POOLING_FILE,
            path,
        )
    flagged = [name for name, (flag, _) in _POOLINGS.items() if config.get(f"pooling_mode_{flag}")]
    named = config.get("pooling_mode") or flagged or "mean"
    names = [named] if isinstance(named, str) else named
    if unknown := [name for name in names if name not in _POOLINGS]:
        raise RelsimError(f"{path} asks for the pooling {unknown[0]!r}. Use one of: {', '.join(_POOLINGS)}.")
    return names


def _tokenizer(folder: Path, max_tokens: int | None) -> Any:
    """One that cuts and never pads. Both are set in its JSON, since tokenizers 1.0 changed the calls."""
    from tokenizers import Tokenizer

    limit = _token_limit(folder, max_tokens)
    truncation = {"max_length": limit, "direction": "Right", "strategy": "LongestFirst", "stride": 0}
    settings = json.loads((folder / "tokenizer.json").read_bytes()) | {
        "padding": None,
        "truncation": truncation,
    }
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _token_limit(folder: Path, max_tokens: int | None) -> int:
    own = read_config(folder / "sentence_bert_config.json").get("max_seq_length")
    if not own:
        # A tokenizer without a limit states a huge one.
        stated = read_config(folder / "tokenizer_config.json").get("model_max_length")
        own = int(stated) if stated and stated < 1e6 else _USUAL_MAX_TOKENS
    return min(own, max_tokens or own)
