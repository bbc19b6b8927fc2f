"""What must never become a term: an e-mail address, a URL, or a long run of digits."""

import re

# A bare name in .net or .io stays, since as many are software: ASP.NET, Socket.IO.
_SIGNS = r"\w@\w|://|www\.|\w\.(?:com|org|gov|edu)\b|\w\.[a-z]{2,}/\w|\w\.\w+\.(?:net|io|[a-z]{2})\b|\d{6}"
_PHONE = r"\d(?:[-./ ()]{0,2}\d){8}"
_PRIVATE = re.compile(rf"{_SIGNS}|{_PHONE}", re.IGNORECASE)
_PRIVATE_RUN = re.compile(rf"(?<!\S)\S*?(?:{_SIGNS}|{_PHONE}(?:[-./ ()]{{0,2}}\d)*)\S*", re.IGNORECASE)


def is_private(run: str) -> bool:
    """For the characters between two spaces."""
    return bool(_PRIVATE.search(run))


def without_private(text: str) -> str:
    return _PRIVATE_RUN.sub(" ", text) if _PRIVATE.search(text) else text
