"""A sentence-transformers model, as a source of vectors for terms."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from joblib import cpu_count

from ..errors import RelsimError

_BATCH = 256


def read_encoder(source: str) -> Callable[[Sequence[str]], np.ndarray]:
    """From a folder, or by name from the local Hugging Face cache. It downloads nothing."""
    if not find_spec("sentence_transformers"):
        raise RelsimError("--encoder needs a package. Install it with `pip install sentence-transformers`.")
    import torch
    from sentence_transformers import SentenceTransformer

    # Half precision is three times as fast where the processor has it, and far slower where not.
    dtype = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    try:
        model = SentenceTransformer(
            str(Path(source).expanduser()), local_files_only=True, model_kwargs={"dtype": dtype}
        )
    except (OSError, ValueError):
        raise RelsimError(
            f"The encoder {source!r} is neither a sentence-transformers folder nor a downloaded model. "
            "Check the path, or fetch it with `hf download NAME`."
        ) from None

    def encode(texts: Sequence[str]) -> np.ndarray:
        torch.set_num_threads(cpu_count())  # training holds every library to one
        # Batches of one length in tokens need no padding.
        order = np.argsort(
            [len(ids) for ids in model.tokenizer(list(texts), truncation=True)["input_ids"]], kind="stable"
        )
        batches = (
            [texts[row] for row in order[start : start + _BATCH]] for start in range(0, len(order), _BATCH)
        )
        vectors = np.vstack(
            [model.encode(batch, batch_size=_BATCH, show_progress_bar=False) for batch in batches]
        )
        return vectors[np.argsort(order)]

    return encode
