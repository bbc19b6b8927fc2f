"""A model's card: what it was made from, and how."""

from typing import Any

from .metadata import Metadata

CARD = "MODEL_CARD.md"
_OWN_TERMS = (
    "This model holds terms from the text that it was trained on, names among them, with their counts, "
    "vectors and relations. It holds no document. Those terms belong to whoever owns that text: relsim "
    "claims no licence for them and grants none. Share the model only with those who may see them."
)


def model_card(model_id: str, metadata: Metadata) -> str:
    sources = dict(metadata.sources)
    notice, base_notice = sources.pop("notice", None), sources.pop("base_notice", None)
    calibration = (
        f"calibrated on {metadata.calibration['positives']:,} reserved synonym pairs"
        if metadata.calibration["positives"]
        else "not calibrated, since the corpus had too few of the training pairs"
    )
    parts = [
        f"# relsim model {model_id}",
        f"Terms that score {metadata.threshold} or more can stand in for each other ({calibration}).",
        *(["## Your text", _OWN_TERMS] if metadata.is_adapted or not notice else []),
        *(["## Sources and licence", notice.strip()] if notice else []),
        *(["## Sources and licence of the base model", _of_base(base_notice)] if base_notice else []),
        *(["## Inputs", _table(sources)] if sources else []),
        "## Contents",
        _table(metadata.counts),
        "## Settings",
        _table(vars(metadata.settings)),
    ]
    return "\n\n".join(parts) + "\n"


def _of_base(notice: str) -> str:
    return (
        "In this section, *this model* is the base alone, without the terms of your text.\n\n"
        + notice.strip()
    )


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
