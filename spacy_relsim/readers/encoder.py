"""A sentence encoder from a folder or the Hugging Face hub, as a source of vectors for texts."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from joblib import cpu_count

from ..errors import RelsimError
from .encoder_config import POOLING_FILE, PROMPTS_FILE, original_of, pooling_file, prompts_of
from .onnx_encoder import OnnxEncoder, best_weights, runnable_weights

_BATCH = 256
_HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")
_INSTALL_EXTRA = "Install it with `pip install 'spacy-relsim[encoder]'`."


@dataclass(frozen=True)
class PromptedEncoder:
    """Called with queries or terms. Some models want another prompt before a document."""

    encode: Callable[[Sequence[str], str], np.ndarray]
    query_prompt: str
    document_prompt: str

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return self.encode(texts, self.query_prompt)

    def documents(self, texts: Sequence[str]) -> np.ndarray:
        return self.encode(texts, self.document_prompt)


def read_encoder(source: str, max_tokens: int | None = None) -> PromptedEncoder:
    """A function from texts to a row of numbers for each.

    `source` is a folder, or a name on the hub. A name like `owner/model` is downloaded if it is not here yet.
    A text is cut after `max_tokens`, or at the model's own limit if that is lower.
    ONNX weights run on ONNX Runtime, and any others on sentence-transformers.
    """
    if max_tokens is not None and max_tokens < 3:
        raise RelsimError(f"max_tokens is {max_tokens}. Give at least 3, since a model adds two of its own.")
    folder = Path(source).expanduser()
    if not folder.is_dir():
        folder = _hub_folder(source)
    weights = runnable_weights(folder)
    if weights and _has_onnx_runtime():
        return PromptedEncoder(OnnxEncoder(folder, weights, max_tokens), *prompts_of(folder))
    if find_spec("sentence_transformers"):
        return PromptedEncoder(_torch_encoder(source, folder, max_tokens), *prompts_of(folder))
    if weights:
        raise RelsimError(f"The encoder {source!r} needs ONNX Runtime. {_INSTALL_EXTRA}")
    raise _needs_sentence_transformers(source)


def _has_onnx_runtime() -> bool:
    return bool(find_spec("onnxruntime") and find_spec("tokenizers"))


def _needs_sentence_transformers(source: str) -> RelsimError:
    return RelsimError(
        f"The encoder {source!r} has no ONNX weights that hold the whole model. "
        "Name one that has, or run `pip install 'spacy-relsim[sentence-transformers]'`."
    )


def _not_found(source: str) -> RelsimError:
    return RelsimError(
        f"The encoder {source!r} is neither the folder of an ONNX or sentence-transformers model nor a "
        "downloaded one. Check the path, or give its name on the hub as OWNER/MODEL."
    )


def _hub_folder(name: str) -> Path:
    """The model's folder in the hub's cache. The hub is asked only if that has no weights that can run."""
    if not _HUB_NAME.fullmatch(name):
        raise _not_found(name)
    if not find_spec("huggingface_hub"):
        raise RelsimError(
            f"The encoder {name!r} is no folder, and a name needs the hub's client. {_INSTALL_EXTRA}"
        )
    from huggingface_hub import try_to_load_from_cache

    for repository in [name] if "/" in name else [f"sentence-transformers/{name}", name]:
        for marker in ("modules.json", "config.json", "tokenizer.json"):
            with suppress(ValueError):
                cached = try_to_load_from_cache(repository, marker)
                if isinstance(cached, str) and _can_run(Path(cached).parent):
                    return Path(cached).parent
    if "/" not in name or Path(name).parent.is_dir():  # a mistyped path is not sent to the hub
        raise _not_found(name)
    return _downloaded(name)


def _can_run(folder: Path) -> bool:
    has_torch_weights = any(folder.rglob("*.safetensors")) or any(folder.rglob("*.bin"))
    return bool(runnable_weights(folder) or (has_torch_weights and find_spec("sentence_transformers")))


def _downloaded(name: str) -> Path:
    """Fetches the settings and one set of weights, of the many that a repository may hold."""
    from huggingface_hub import list_repo_files, snapshot_download

    def fetch(*patterns: str) -> Path:
        return Path(snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.model", *patterns]))

    try:
        files = list_repo_files(name)
        weights = best_weights(files) if _has_onnx_runtime() else None
        # Large weights lie in a second file, whose name starts with the first one's.
        if weights and runnable_weights(folder := fetch(f"{weights}*")):
            if not pooling_file(folder).exists() and (original := original_of(folder)):
                with suppress(Exception):  # then reading the encoder says what it lacks
                    snapshot_download(original, allow_patterns=[POOLING_FILE, PROMPTS_FILE])
            return folder
        if find_spec("sentence_transformers"):
            return fetch(
                "*.safetensors" if any(f.endswith(".safetensors") for f in files) else "*pytorch_model*"
            )
    except Exception as error:  # the client's errors share no class across its versions
        raise RelsimError(
            f"Cannot download the encoder {name!r} ({type(error).__name__}). "
            "Check the name and the connection, or name a folder."
        ) from None
    if best_weights(files) and not _has_onnx_runtime():
        raise RelsimError(f"The encoder {name!r} needs ONNX Runtime. {_INSTALL_EXTRA}")
    raise _needs_sentence_transformers(name)


def _torch_encoder(
    source: str, folder: Path, max_tokens: int | None
) -> Callable[[Sequence[str], str], np.ndarray]:
    import torch
    from sentence_transformers import SentenceTransformer

    # Half precision is three times as fast where the processor has it, and far slower where not.
    capabilities: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()  # from torch 2.11
    options = {"dtype": torch.bfloat16} if capabilities.get("avx512_bf16") else {}
    try:
        model = SentenceTransformer(str(folder), local_files_only=True, model_kwargs=options)
    except (OSError, ValueError):
        raise _not_found(source) from None
    # A static model has a bare tokenizer, which cannot be called, and no limit to set.
    is_static = not callable(model.tokenizer)
    if max_tokens and is_static:
        model.tokenizer.enable_truncation(max_tokens)
    elif max_tokens:
        model.max_seq_length = min(max_tokens, model.max_seq_length or max_tokens)

    def encode(texts: Sequence[str], prompt: str) -> np.ndarray:
        if not len(texts):
            return encode(["a"], prompt)[:0]
        torch.set_num_threads(cpu_count())  # training holds every library to one
        order = np.arange(len(texts))
        if not is_static:  # batches of one length in tokens need no padding
            lengths = [len(ids) for ids in model.tokenizer(list(texts), truncation=True)["input_ids"]]
            order = np.argsort(lengths, kind="stable")
        batches = (
            [texts[row] for row in order[start : start + _BATCH]] for start in range(0, len(order), _BATCH)
        )
        vectors = np.vstack(
            [
                model.encode(batch, prompt=prompt or None, batch_size=_BATCH, show_progress_bar=False)
                for batch in batches
            ]
        )
        return vectors[np.argsort(order)]

    return encode
