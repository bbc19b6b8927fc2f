import gc
import pickle
import shutil
import subprocess
import sys
import weakref

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from toy_language import UNTAUGHT

from spacy_relsim import RelsimError, UnknownTermWarning

TOY_TEXT = f"{UNTAUGHT[0].word} {UNTAUGHT[0].synonym}"


def pipeline(folder=None):
    nlp = spacy.blank("en")
    nlp.add_pipe("relsim", config={"model": folder and str(folder)})
    return nlp


def first_two(doc):
    return doc[0]._.relsim(doc[1])


def in_new_process(code, tmp_path):
    (tmp_path / "script.py").write_text(code)
    return subprocess.check_output([sys.executable, "script.py"], text=True, cwd=tmp_path).strip()


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def test_the_extensions_give_what_the_model_gives(nlp, english):
    cheap, inexpensive, expensive = nlp("cheap inexpensive expensive")
    assert cheap._.relsim(inexpensive) >= english.threshold > cheap._.relsim(expensive)
    nlp = spacy.blank("en")
    nlp.add_pipe("relsim", config={"context": False})
    doc = nlp("Cheap inexpensive expensive heart attacks")
    assert first_two(doc) > english.threshold > doc[0]._.relsim(doc[2])
    for other in (doc[1], doc[1:2], nlp.vocab["inexpensive"], "inexpensive"):
        assert doc[0]._.relsim(other) == doc[:1]._.relsim(other) == english.score("cheap", "inexpensive")
    assert doc[0]._.relsim_explain(doc[2]) == english.explain("Cheap", "expensive")
    assert doc[3:]._.relsim_explain("stroke") == english.explain("heart attacks", "stroke")
    assert doc[3:]._.relsim_similar(n=3) == english.similar("heart attack", 3)
    assert doc[0]._.relsim_similar() == english.similar("cheap")
    with pytest.raises(TypeError, match="Token, Span, Lexeme or str"):
        doc[0]._.relsim(3)


def test_plurals_and_unknown_words_in_a_blank_pipeline(nlp):
    assert first_two(nlp("sofas couches")) == first_two(nlp("sofa couch")) > 0.7
    assert first_two(nlp("qzxwv qzxwv")) == 1
    with pytest.warns(UnknownTermWarning):
        assert first_two(nlp("qzxwv sofa")) == 0


def test_each_doc_uses_the_model_of_its_own_pipeline(nlp, toy_folder, toy):
    before = nlp("cheap inexpensive")
    toy_doc = pipeline(toy_folder)(TOY_TEXT)
    after = pipeline()("cheap inexpensive")
    assert first_two(toy_doc) == toy.score(*TOY_TEXT.split()) > 0
    assert first_two(before) == first_two(after) > 0


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_several_processes(method, toy_folder, toy, tmp_path):
    code = f"""
import multiprocessing, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    nlp = spacy.blank("en")
    nlp.add_pipe("relsim", config={{"model": {str(toy_folder)!r}}})
    print(*{{doc[0]._.relsim(doc[1]) for doc in nlp.pipe([{TOY_TEXT!r}] * 4, n_process=2, batch_size=1)}})
"""
    assert float(in_new_process(code, tmp_path)) == toy.score(*TOY_TEXT.split())


def test_a_doc_scores_as_before_once_saved_merged_or_pickled(nlp):
    doc = nlp("cheap inexpensive")
    binned = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    binned.store_user_data = True
    copies = [
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        *binned.get_docs(nlp.vocab),
        Doc.from_docs([doc, doc]),
        nlp("so cheap inexpensive")[1:].as_doc(copy_user_data=True),
        pickle.loads(pickle.dumps(doc)),
    ]
    assert [first_two(copy) for copy in copies] == [first_two(doc)] * 5


def test_a_doc_saved_without_user_data_says_what_to_do(nlp):
    (restored,) = DocBin().from_bytes(DocBin(docs=[nlp("cheap inexpensive")]).to_bytes()).get_docs(nlp.vocab)
    with pytest.raises(RelsimError, match="store_user_data=True"):
        first_two(restored)
    assert first_two(nlp(restored)) > 0.7


def test_a_restored_doc_never_uses_another_model(toy_folder, toy, tmp_path):
    pipeline(toy_folder)(TOY_TEXT).to_disk(tmp_path / "doc")
    code = """
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("relsim")
doc = spacy.tokens.Doc(nlp.vocab).from_disk("doc")
try:
    doc[0]._.relsim(doc[1])
except Exception as error:
    print(error)
"""
    assert f"model {toy.id}, which is not loaded" in in_new_process(code, tmp_path)


def test_a_saved_pipeline_loads_with_no_import_after_its_model_is_gone(toy_folder, toy, tmp_path):
    original = shutil.copytree(toy_folder, tmp_path / "original")
    saved = pipeline(original)
    saved.to_disk(tmp_path / "pipeline")
    saved.to_disk(tmp_path / "pipeline")
    shutil.rmtree(original)
    code = f"import spacy; doc = spacy.load('pipeline')({TOY_TEXT!r}); print(doc[0]._.relsim(doc[1]))"
    assert float(in_new_process(code, tmp_path)) == toy.score(*TOY_TEXT.split())


def test_bytes_carry_the_model(toy_folder, toy):
    restored = pipeline().from_bytes(pipeline(toy_folder).to_bytes())
    assert first_two(restored(TOY_TEXT)) == toy.score(*TOY_TEXT.split())


def test_a_wrong_path_is_named_on_first_use(tmp_path):
    with pytest.raises(RelsimError, match="absent is not a folder"):
        pipeline(tmp_path / "absent")("cheap")


def test_models_of_pipelines_that_are_gone_are_let_go(toy_folder):
    class Source:
        pair_snippets = None

    nlp, sources = pipeline(toy_folder), weakref.WeakSet()
    for _ in range(50):
        sources.add(source := Source())
        nlp.get_pipe("relsim").attach(source)
    gc.collect()
    assert 1 <= len(sources) <= 8
