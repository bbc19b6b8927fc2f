"""Running the stages of training: in tasks, with checkpoints, within a memory limit, here or on a cluster."""

from .setup import working
from .stages import Results, Work, blocks

__all__ = ["Results", "Work", "blocks", "working"]
