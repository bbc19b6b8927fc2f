"""The spaCy pipes. Importing this registers them, and the extensions of Token, Span and Doc."""

from .pipe import Relsim, make_relsim
from .ruler import RelsimRuler, make_relsim_ruler

__all__ = ["Relsim", "RelsimRuler", "make_relsim", "make_relsim_ruler"]
