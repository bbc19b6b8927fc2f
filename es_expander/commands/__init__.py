"""The search commands of `relsim`. Heavy imports wait until a command needs them."""
