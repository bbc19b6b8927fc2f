"""A word's standing in the language, as features. Adapting does not change them, so it loses no repair."""

from math import log, log1p

from spacy_relsim import Model

_RAREST = 150_000


def standing(model: Model, word: str, prefix: str = "") -> dict[str, float]:
    term = model.resolver.find(model.vocabulary.key(word))
    is_counted = term is not None and 0 <= term.id < model.metadata.trained_terms
    is_listed = is_counted or (term is not None and term.entry >= 0)
    features = {
        "letters": log(len(word)),
        "rarity": log(term.id + 100 if term and is_counted else _RAREST),
        "is listed": is_listed,
        "is a name": bool(term and is_listed and model.vocabulary.language.is_name(term.name)),
        "senses": log1p(len(model.resolver.senses(term))) if term else 0,
    }
    return {prefix + name: value for name, value in features.items()}
