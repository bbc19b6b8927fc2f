"""Running the stages of training: in tasks, with checkpoints, within a memory limit, here or on a cluster."""

from .stages import Results, Work, blocks
from .workspace import working

__all__ = ["Results", "Work", "blocks", "working"]
