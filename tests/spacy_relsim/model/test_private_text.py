import numpy as np
import pytest
import shop

from spacy_relsim import load, train
from spacy_relsim.model.private_text import is_private

PRIVATE = ["j.okonkwo@zorbmail.example", "https://zorbwiki.example/a", "www.zorbshop.example", "zorbfirm.com"]
PRIVATE += ["acct88213377", "+1-202-555-0187", "(202) 555 0187", "4111 1111 1111 1187", "88213377"]


def test_a_model_holds_no_address_number_or_document_and_its_card_says_whose_terms_it_has(toy, tmp_path):
    texts = [f"{title} vorp {secret} today" for title in shop.TITLES[:9] for secret in PRIVATE]
    base = train(texts[:1], base=toy, sources={"notice": "This model is offered under CC BY-SA."}, workers=1)
    train(texts, base=base, encoder=shop.encoder, workers=1, output=tmp_path)
    model = load(tmp_path)
    arrays = [array for section in model.contents.sections.values() for array in section.values()]
    held = b"".join(array.tobytes() for array in arrays if array.dtype == np.uint8 and array.ndim == 1)
    assert "vorp" in model and b"vorp" in model.parts.related.keys.tobytes()
    assert not [mark for mark in (b"okonkwo", b"zorb", b"88213377", b"0187", b"1187") if mark in held]
    assert len(model.parts.related.term_vectors) < 20 and not hasattr(model.parts.related, "document_terms")
    own, of_base = (tmp_path / "MODEL_CARD.md").read_text().split("licence of the base model")
    assert "holds terms from the text" in own and "claims no licence" in own
    assert "CC BY-SA" not in own and "CC BY-SA" in of_base


@pytest.mark.parametrize("text", ["node.js", "ASP.NET", "18v", "1990-1995", "e.g.", "B12"])
def test_other_codes_stay(text):
    assert not is_private(text)
