"""Measures of page counts: H(P), H(Q) and H(P∩Q), among N pages."""

import math

CUT_OFF = 5  # so few shared pages can be chance; as published, not tuned


def jaccard(p: int, q: int, both: int, total: int, cut_off: int = CUT_OFF) -> float:
    """H(P∩Q) / (H(P) + H(Q) - H(P∩Q))"""
    return both / (p + q - both) if both > cut_off else 0.0


def dice(p: int, q: int, both: int, total: int, cut_off: int = CUT_OFF) -> float:
    """2 H(P∩Q) / (H(P) + H(Q))"""
    return 2 * both / (p + q) if both > cut_off else 0.0


def overlap(p: int, q: int, both: int, total: int, cut_off: int = CUT_OFF) -> float:
    """H(P∩Q) / min(H(P), H(Q))"""
    return both / min(p, q) if both > cut_off else 0.0


def pmi(p: int, q: int, both: int, total: int, cut_off: int = CUT_OFF) -> float:
    """log2(N H(P∩Q) / (H(P) H(Q)))"""
    return math.log2(total * both / (p * q)) if both > cut_off else 0.0


def ngd(p: int, q: int, both: int, total: int) -> float:
    """(max(log H(P), log H(Q)) - log H(P∩Q)) / (log N - min(log H(P), log H(Q)))

    Menaha and Anupriya's Eq. 2. A distance, which is infinite for terms that share no page.
    """
    if not both:
        return math.inf
    spread = math.log(max(total, p, q) / min(p, q))
    return math.log(max(p, q) / both) / spread if spread else 0.0
