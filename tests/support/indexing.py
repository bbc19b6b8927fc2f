"""Indexes a few sentences, which training itself would refuse as too small."""

from spacy_relsim.corpus.display_names import build_vocabulary
from spacy_relsim.corpus.index import build_index
from spacy_relsim.corpus.terms import choose_terms
from spacy_relsim.corpus.tokens import tokenize_corpus
from spacy_relsim.corpus.words import fold_words
from spacy_relsim.settings import Settings
from spacy_relsim.work import Work


def index_of(texts, folder, named=(), min_count=1, find_phrases=False):
    work = Work(folder)
    corpus, work = tokenize_corpus(texts, "en", work)
    words = fold_words(corpus, "en", work)
    if not find_phrases:
        words.is_stop[:] = True  # no phrase is proposed from stop words
    terms = choose_terms(corpus, words, named, Settings(min_count=min_count), work)
    index = build_index(corpus, words, terms, work)
    return index, build_vocabulary(corpus, words, terms, index)
