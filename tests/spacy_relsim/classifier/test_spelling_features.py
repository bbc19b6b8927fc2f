import numpy as np

from spacy_relsim.classifier.spelling_features import Spellings
from spacy_relsim.model.pair_keys import Pairs


def test_letters_shared_by_acronyms_or_with_a_name_count_for_nothing():
    names = ["WWI", "WWII", "dog", "Doge", "dogs"]
    measures, edits = Spellings(names, names).compare(Pairs(*np.array([[1, 3, 4], [0, 2, 2]], np.int32)))
    assert measures[:, 0].tolist() == edits.sum(axis=1).tolist() == [0, 0, 1]
