"""A model's card: what it was made from, and how."""

from typing import Any

from .metadata import Metadata

CARD = "MODEL_CARD.md"


def model_card(model_id: str, metadata: Metadata) -> str:
    sources = dict(metadata.sources)
    notice = sources.pop("notice", None)
    calibration = (
        f"calibrated on {metadata.calibration['positives']:,} reserved synonym pairs"
        if metadata.calibration["positives"]
        else "not calibrated, since there were too few training pairs to reserve some"
    )
    parts = [
        f"# relsim model {model_id}",
        f"Terms that score {metadata.threshold} or more can stand in for each other ({calibration}).",
        *(["## Sources and licence", notice.strip()] if notice else []),
        *(["## Inputs", _table(sources)] if sources else []),
        "## Contents",
        _table(metadata.counts),
        "## Settings",
        _table(vars(metadata.settings)),
    ]
    return "\n\n".join(parts) + "\n"


def _table(rows: dict[str, Any]) -> str:
    return "\n".join(
        ["| | |", "|---|---|", *(f"| {name} | {_cell(value)} |" for name, value in sorted(rows.items()))]
    )


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value[:20])) + (f" and {len(value) - 20:,} more" if value[20:] else "")
    if isinstance(value, str):
        return "`" + " ".join(value.replace("`", "'").replace("|", "\\|").split()) + "`"
    return f"{value:,}" if type(value) is int else str(value)
