"""What laboratories call their experiments and controls, such as ``siKRAS``, ``APC_KO`` and ``DMSO``."""

import re
from collections.abc import Sequence

_HEADING = re.compile(
    r"(intervention|condition|treatment|treated|perturbation|perturbed|experiment|genotype|drug|inhibitor|"
    r"compound|reagent|knock.?(down|out)|s[ih]rna|sgrna|guide|target)s?([ _.]?(name|id|gene|group|type))?",
    re.IGNORECASE,
)
_CONTROL = re.compile(
    r"(|-+|0|none|n/?a|obs|observed|observational|wt|wild.?type|parental|dmso|pbs|veh|vehicle|mock|baseline|"
    r"un(treated|perturbed|transfected)|no.?treatment|(neg|negative)?.?(controls?|ctrl|ctl)|neg|nc|ntc?|"
    r"non.?target(ing)?|scr|scrambled?|ev|empty(.?vector)?)([ _-]?(control|ctrl))?",
    re.IGNORECASE,
)
_INERT_TARGETS = ("gfp", "egfp", "luc", "lacz", "aavs1")
_METHODS = r"s[ihg]rna|grna|crispr[ia]?|ko|kd|oe|knock.?(?:down|out)|over.?expression"
# Short prefixes count only in lower case, since SIX1 and SHH are genes.
_PREFIX = re.compile(rf"(?i:{_METHODS}|si|sh|sg|anti|delta|i)[ _.:-]+|siRNA|shRNA|si|sh|sg|Δ")
_SUFFIX = re.compile(rf"([ _.:-]*(?i:{_METHODS}|inh|inhib|inhibitor)|[ _.-]+(?i:si|sh|sg|null|del)|i| ?-/-)$")
_REPLICATE = re.compile(r"([ _.-]*#|[ _.-]+(?i:rep|r|sg|g)?)\d+$")


def describes_experiments(heading: str) -> bool:
    """Return whether a column's heading says that it holds what was done to each row."""
    return bool(_HEADING.fullmatch(heading))


def without_replicate(label: str) -> str:
    """Return a label without the number of its replicate or reagent."""
    return _REPLICATE.sub("", label)


def is_control(label: str) -> bool:
    """Return whether a label names a control.

    >>> [is_control(label) for label in ("DMSO", "siCtrl", "shGFP", "WT_2", "siKRAS")]
    [True, True, True, True, False]
    """
    return any(
        _CONTROL.fullmatch(stem) or (stem != label and stem.lower() in _INERT_TARGETS)
        for stem in _stems(label)
        if stem or not label
    )


def named_targets(label: str, variables: Sequence[str], *, exact: bool = True) -> tuple[str, ...] | None:
    """Return the variables that a label acts on: none for a control, and None if it does not say.

    Without `exact`, only a label that names a method as well, such as ``siKRAS``, has a target.

    >>> [named_targets(label, ["APC", "KRAS"]) for label in ("siKras_2", "APC_KO + KRASi", "WT", "U0126")]
    [('KRAS',), ('APC', 'KRAS'), (), None]
    """
    if label in variables:
        return (label,)
    lowered = {name.lower(): name for name in variables}
    for parts in ([label], re.split("[+,;&/]", label.replace("-/-", "_KO"))):
        found = []
        for part in map(str.strip, parts):
            stems = [stem for stem in _stems(part) if exact or stem not in (part, without_replicate(part))]
            matches = [stem if stem in variables else lowered.get(stem.lower()) for stem in stems]
            if target := next(filter(None, matches), None):
                found.append(target)
            elif not is_control(part):
                break
        else:
            return tuple(sorted(set(found)))
    return None


def likely_target(label: str, variables: Sequence[str]) -> str | None:
    """Return the variable that a label names or else contains, as a suggestion."""
    contained = [name for name in variables if len(name) > 2 and name.lower() in label.lower()]
    return "+".join(named_targets(label, variables) or ()) or max(contained, key=len, default=None)


def _stems(label: str) -> list[str]:
    """Return the label, then what is left of it without a replicate's number, a prefix or a suffix."""
    stems = [label, without_replicate(label)]
    stems += [stem[prefix.end() :] for stem in stems if (prefix := _PREFIX.match(stem))]
    return stems + [_SUFFIX.sub("", stem) for stem in stems]
