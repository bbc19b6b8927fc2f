"""A corpus of invented words whose relations are known, so that tests can tell what training should find."""

import random
from typing import NamedTuple

TEMPLATES = {
    "synonym": ["{} , also called {}", "{} ( or {} )", "{} , also known as {}"],
    "antonym": ["either {} or {}", "{} rather than {}", "from {} to {}"],
    "sibling": ["{} , {} and others", "between {} and {}", "{} as well as {}"],
    "broader": ["{} is a kind of {}", "{} and other {}", "{} is one {}"],
}
FRAMES = "The {} {} {} with {}.", "The {} {} the {} in a {}."
VERBS = ["likes", "moves", "finds", "holds", "makes", "needs"]


class Family(NamedTuple):
    word: str
    synonym: str
    antonym: str
    sibling: str
    broader: str
    topics: list[str]


def families(count=60):
    draw = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
    words = iter(dict.fromkeys("".join(draw.choices(syllables, k=3)) for _ in range(count * 20)))
    return [Family(*(next(words) for _ in range(5)), [next(words) for _ in range(4)]) for _ in range(count)]


FAMILIES = families()
TAUGHT, UNTAUGHT = FAMILIES[:45], FAMILIES[45:]


def documents(seed=0, phrases=TEMPLATES, verbs=VERBS, frames=FRAMES, more_words=lambda family: []):
    """The two `frames` are sentences: one for a phrase, and one for a single word."""
    draw = random.Random(seed)
    texts = []
    for family in FAMILIES:
        for relation, templates in phrases.items():
            for _ in range(8):
                first, last = draw.choices(family.topics, k=2)
                phrase = draw.choice(templates).format(family.word, getattr(family, relation))
                texts.append(frames[0].format(first, draw.choice(verbs), phrase, last))
        for _ in range(60):
            first, second = draw.sample(family.topics, 2)
            word = draw.choice([*family[:5], *more_words(family)])
            texts.append(frames[1].format(word, draw.choice(verbs), first, second))
    draw.shuffle(texts)
    return texts


def training_rows():
    return [(family.word, getattr(family, relation), relation) for family in TAUGHT for relation in TEMPLATES]
