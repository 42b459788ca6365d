"""Which samples are normal and which are tumours, from labels or TCGA barcodes."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, get_args

from cchains_core.cohort.questions import Question
from cchains_core.cohort.sample_names import barcode
from cchains_core.wording import quoted

Group = Literal["normal", "tumour", ""]
"""A sample's group. The empty text means neither."""

GROUPS: tuple[Group, ...] = get_args(Group)

_USUAL: dict[Group, str] = {
    "normal": "normal, normals, n, control, controls, ctrl, healthy, healthy control, normal tissue,"
    " solid tissue normal, blood derived normal, bone marrow normal, buccal cell normal, adjacent normal,"
    " normal adjacent, normal adjacent tissue, tumor adjacent normal, matched normal, non tumor, nontumor",
    "tumour": "tumor, tumors, t, cancer, carcinoma, malignant, tumor tissue, primary tumor,"
    " primary, recurrent, recurrence, local recurrence,"
    " primary solid tumor, recurrent tumor, recurrent solid tumor, metastatic, metastasis,"
    " additional metastatic, additional new primary, primary blood derived cancer peripheral blood,"
    " primary blood derived cancer bone marrow",
    "": ", na, n a, nan, neither, unknown, not reported, not applicable, control analyte",
}
_GROUP_OF = {label.strip(): group for group, labels in _USUAL.items() for label in labels.split(",")}


def usual_group(label: str) -> Group | None:
    """Return the group that a label usually means, if it is one of the usual words.

    >>> usual_group("Solid Tissue Normal"), usual_group("TUMOUR"), usual_group("biopsy")
    ('normal', 'tumour', None)
    """
    words = " ".join(re.findall(r"[^\W_]+", _fold(label))).replace("tumour", "tumor")
    return _GROUP_OF.get(words) if words or not label else None


def groups_from_labels(
    labels: Sequence[str], normal: Sequence[str] = (), tumour: Sequence[str] = (), neither: Sequence[str] = ()
) -> list[Group]:
    """Return the group of each label: as the caller says, or else as usual. Ask about any other label."""
    told: dict[Group, Sequence[str]] = {"normal": normal, "tumour": tumour, "": neither}
    chosen: dict[str, Group] = {}
    for group, names in told.items():
        for name in names:
            if chosen.setdefault(_fold(name), group) != group:
                cause = f"The label {name!r} is put in two groups"
                raise Question(cause, "give it to one of --normal, --tumour and --neither", "normal", [name])
    meanings = {label: chosen.get(_fold(label), usual_group(label)) for label in sorted(set(labels))}
    if unknown := [label for label, group in meanings.items() if group is None]:
        raise Question(
            f"It is not clear which group is meant by {quoted(unknown, 6)}",
            "give each label to --normal, --tumour or --neither",
            "normal",
            unknown,
        )
    return [meanings[label] or "" for label in labels]


def barcode_group(sample: str) -> Group:
    """Return the group that a TCGA barcode gives: types 01 to 09 are tumours, and 10 to 19 normal.

    >>> barcode_group("TCGA-XK-AAJP-01A"), barcode_group("TCGA-XK-AAJP-11"), barcode_group("S1")
    ('tumour', 'normal', '')
    """
    kind = int(barcode(sample)[-2:] or 0)
    return "tumour" if 1 <= kind <= 9 else "normal" if 10 <= kind <= 19 else ""


def tumour_kinds(samples: Sequence[str], labels: Sequence[str] = ()) -> tuple[str, ...]:
    """Return "recurrent", "metastatic" or "" for each sample, by label or barcode. Empty if none is either.

    >>> tumour_kinds(["S1", "TCGA-V1-A9O5-06A", "S3"], ["Recurrent Tumor", "tumor", "tumor"])
    ('recurrent', 'metastatic', '')
    """
    kinds = tuple(map(_tumour_kind, samples, labels or [""] * len(samples)))
    return kinds if any(kinds) else ()


def _tumour_kind(sample: str, label: str) -> str:
    code = barcode(sample)[-2:]
    if "metasta" in _fold(label) or code in ("06", "07"):
        return "metastatic"
    return "recurrent" if "recurren" in _fold(label) or code in ("02", "04") else ""


def _fold(label: str) -> str:
    return unicodedata.normalize("NFKC", label).strip().casefold()
