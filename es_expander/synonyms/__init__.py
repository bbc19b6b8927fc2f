"""The terms that may stand for a typed one, for the expander and as exported rules."""
