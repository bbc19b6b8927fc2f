import json
import shutil
import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

from spacy_relsim import RelsimError
from spacy_relsim.readers import onnx_encoder
from spacy_relsim.readers.encoder import read_encoder

WORDS = ["?", "a", "b", "c"]
TABLE = np.array([[9, 9], [1, 0], [0, 2], [4, 4]], np.float32)


def save_weights(path, table):
    """A model whose vector for a token is its row of `table`."""
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "length"])],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, ["texts", "length", 2])],
        [numpy_helper.from_array(table, "table")],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)


def save_modules(folder, *kinds):
    modules = [{"type": f"models.{kind}", "path": f"{place}_{kind}"} for place, kind in enumerate(kinds)]
    (folder / "modules.json").write_text(json.dumps(modules))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    (tmp_path / "model" / "onnx").mkdir(parents=True)
    tokenizer = Tokenizer(models.WordLevel({word: row for row, word in enumerate(WORDS)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    padding = {
        "strategy": {"Fixed": 16},
        "direction": "Right",
        "pad_id": 0,
        "pad_type_id": 0,
        "pad_token": "?",
    }
    settings = json.loads(tokenizer.to_str()) | {"padding": padding}
    (tmp_path / "model" / "tokenizer.json").write_text(json.dumps(settings))
    save_weights(tmp_path / "model" / "onnx" / "model.onnx", TABLE)
    return tmp_path / "model"


def test_each_text_gets_the_mean_of_its_tokens_whatever_the_batches(folder, monkeypatch):
    monkeypatch.setattr(onnx_encoder, "_TOKENS_A_BATCH", 12)
    monkeypatch.setattr(onnx_encoder, "_TEXTS_TOKENIZED_AT_ONCE", 70)
    random = np.random.default_rng(0)
    texts = [random.integers(1, 4, random.integers(1, 20)) for _ in range(200)]
    encode = read_encoder(str(folder))
    vectors = encode([" ".join(WORDS[row] for row in text) for text in texts])
    np.testing.assert_allclose(vectors, [TABLE[text].mean(axis=0) for text in texts], rtol=1e-6)
    assert encode([]).shape == (0, 2) and encode([""]).tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("config", "vector"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [1, 0]),
        ({"pooling_mode": "max"}, [1, 2]),
        ({"pooling_mode": "weightedmean"}, [1 / 3, 4 / 3]),
        ({"pooling_mode": ["lasttoken", "mean"]}, [0, 2, 0.5, 1]),
    ],
)
def test_the_models_pooling_and_normalising(folder, config, vector):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(config))
    assert read_encoder(str(folder))(["a b"])[0] == pytest.approx(vector)
    save_modules(folder, "Transformer", "Pooling", "Normalize")
    assert read_encoder(str(folder))(["a b"])[0] == pytest.approx(vector / np.linalg.norm(vector))


@pytest.mark.parametrize(
    ("is_pooled", "query", "document"), [(True, [0.5, 1], [2.5, 2]), (False, [1, 0], [1, 0])]
)
def test_queries_and_documents_get_their_own_prompts(folder, is_pooled, query, document):
    prompts = {"prompts": {"query": "b ", "document": "c "}, "default_prompt_name": None}
    (folder / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"include_prompt": is_pooled}))
    encode = read_encoder(str(folder))
    assert (encode(["a"]).tolist(), encode.documents(["a"]).tolist()) == ([query], [document])


def test_an_export_pools_as_its_original_does_or_else_says_that_it_guesses(
    folder, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    (folder / "config.json").write_text('{"_name_or_path": "owner/original"}')
    assert read_encoder(str(folder))(["a b"]).tolist() == [[0.5, 1]] and "how it pools" in caplog.text
    (pooling := tmp_path / "hub/models--owner--original/snapshots/abc/1_Pooling").mkdir(parents=True)
    (pooling / "config.json").write_text('{"pooling_mode": "cls"}')
    (refs := tmp_path / "hub/models--owner--original/refs").mkdir()
    (refs / "main").write_text("abc")
    caplog.clear()
    assert read_encoder(str(folder))(["a b"]).tolist() == [[1, 0]] and not caplog.text


def test_int8_weights_come_first_and_the_lower_token_limit_holds(folder):
    save_weights(folder / "onnx" / "model_quantized.onnx", -TABLE)
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 4}')
    assert read_encoder(str(folder), max_tokens=3)(["a a a c c"]).tolist() == [[-1, 0]]
    assert read_encoder(str(folder), max_tokens=9)(["a a a c c"]).tolist() == [[-1.75, -1]]


def test_a_model_that_cannot_run_is_explained(folder, monkeypatch):
    (folder / "onnx" / "model.onnx").write_text("cut")
    with pytest.raises(RelsimError, match="is damaged"):
        read_encoder(str(folder))
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(RelsimError, match=r"spacy-relsim\[encoder\]"):
        read_encoder(str(folder))
    save_modules(folder, "Transformer", "Pooling", "Dense")
    with pytest.raises(RelsimError, match=r"spacy-relsim\[sentence-transformers\]"):
        read_encoder(str(folder))


def test_only_a_name_that_is_not_here_is_downloaded(folder, tmp_path, monkeypatch):
    repository, asked = tmp_path / "hub" / "models--owner--tiny", []

    def download(name, allow_patterns):
        asked.append([pattern for pattern in allow_patterns if "onnx" in pattern])
        (repository / "refs").mkdir(parents=True)
        (repository / "refs" / "main").write_text("abc")
        return shutil.copytree(folder, repository / "snapshots" / "abc")

    files = ["tokenizer.json", "onnx/model.onnx", "onnx/model_fp16.onnx"]
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda name: files)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        assert read_encoder("owner/tiny")(["c"]).tolist() == [[4, 4]]
    for mistyped in ("modle", "model/absent", "./owner/tiny"):
        with pytest.raises(RelsimError, match="Check the path"):
            read_encoder(mistyped)
    assert asked == [["onnx/model.onnx*"]]


@pytest.mark.parametrize("is_static", [True, False])
def test_other_models_run_on_sentence_transformers(folder, monkeypatch, is_static):
    """On a stand-in. As in that library, a static model's tokenizer cannot be called."""
    shutil.rmtree(folder / "onnx")

    class Model:
        max_seq_length = 99

        def __init__(self, path, **options):
            self.tokenizer = SimpleNamespace(enable_truncation=self.cut_at) if is_static else self.tokenize

        def cut_at(self, limit):
            self.max_seq_length = limit

        def tokenize(self, texts, **options):
            return {
                "input_ids": [list(map(WORDS.index, text.split()))[: self.max_seq_length] for text in texts]
            }

        def encode(self, texts, **options):
            return np.array([TABLE[ids].sum(axis=0) for ids in self.tokenize(texts)["input_ids"]])

    library = SimpleNamespace(SentenceTransformer=Model, __spec__=ModuleSpec("sentence_transformers", None))
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cpu=None, set_num_threads=int))
    vectors = read_encoder(str(folder), max_tokens=3)(["a a a c", "c", "a b"])
    assert vectors.tolist() == [[3, 0], [4, 4], [1, 2]]
