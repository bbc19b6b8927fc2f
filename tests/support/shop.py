"""A small catalogue with two topics, and a stand-in for a sentence encoder that knows them."""

import re
from itertools import combinations
from zlib import crc32

import numpy as np

KITCHEN = ["kettle", "teapot", "spout", "descaler", "whistle", "infuser"]
GARDEN = ["mower", "mulch", "compost", "trellis", "sprinkler", "hedge"]
TITLES = [" ".join(words) for topic in (KITCHEN, GARDEN) for words in combinations(topic, 3)]
TITLES += [f"hot kettle &amp; cold spout bitch {name}" for name in ("one", "two", "three")]
TITLES += ["acme kettle mulch", "acme kettle spout"]


def encoder(texts):
    vectors = np.zeros((len(texts), 16), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            vector[0] += word in (*KITCHEN, "tea", "zzbrew")
            vector[1] += word in GARDEN
            vector[2 + crc32(word.encode()) % 14] += 0.3
    return vectors
