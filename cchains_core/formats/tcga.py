"""TCGA cohorts by name, such as ``tcga:PRAD``: downloaded once from UCSC Xena into the user's cache."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cchains_core.errors import InputError
from cchains_core.formats.grids.sources import check_size, open_one
from cchains_core.parallel import Progress, silent

PREFIX = "tcga:"
XENA = "https://gdc.xenahubs.net/download"
TIMEOUT = 30
"""The seconds of silence after which a download is given up."""

CREDIT = "the TCGA Research Network, as processed by the GDC and served by UCSC Xena."
# Those with ten samples or more of normal tissue.
COHORTS = {
    "BLCA": "Bladder",
    "BRCA": "Breast",
    "COAD": "Colon",
    "ESCA": "Oesophagus",
    "HNSC": "Head and neck",
    "KICH": "Kidney, chromophobe",
    "KIRC": "Kidney, clear cell",
    "KIRP": "Kidney, papillary",
    "LIHC": "Liver",
    "LUAD": "Lung, adenocarcinoma",
    "LUSC": "Lung, squamous cell",
    "PRAD": "Prostate",
    "READ": "Rectum",
    "STAD": "Stomach",
    "THCA": "Thyroid",
    "UCEC": "Endometrium",
}


def is_tcga(data: object) -> bool:
    """Whether `data` names a TCGA cohort and not a file."""
    return isinstance(data, str) and data.lower().startswith(PREFIX)


def project(name: str) -> str:
    """Return the TCGA project that a name means.

    >>> project("tcga:prad"), project("TCGA:TCGA-LUAD")
    ('TCGA-PRAD', 'TCGA-LUAD')
    """
    if (code := name[len(PREFIX) :].strip().upper().removeprefix("TCGA-")) not in COHORTS:
        raise InputError(
            f"{name!r} is not a TCGA cohort with ten normal samples or more; those are {', '.join(COHORTS)}."
        )
    return f"TCGA-{code}"


def cache_path(name: str) -> Path:
    """Return where a cohort's table is kept, whether or not it is there yet."""
    import pooch

    folder = os.environ.get("CCHAINS_CACHE") or pooch.os_cache("cchains")
    return Path(folder).expanduser() / f"{project(name)}.star_fpkm.tsv.gz"


def fetch(name: str, progress: Progress = silent) -> Path:
    """Return the path of a cohort's table of log2(FPKM + 1), downloading it if it is not in the cache."""
    import pooch
    import requests

    path = cache_path(name)
    url = f"{os.environ.get('CCHAINS_XENA', XENA).rstrip('/')}/{path.name}"

    def download(url: str, scratch: str, _: Any) -> None:
        progress("downloading", 0.0)
        pooch.HTTPDownloader(_Bar(path.name, progress), 2**16, timeout=TIMEOUT)(url, scratch, None)
        _check_whole(scratch)  # Xena states no checksum, and pooch keeps whatever arrives

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, None, path.name, path.parent, downloader=download))
    except requests.HTTPError as error:
        cause = f"the server answered {str(error).partition(' for url')[0]}"
    except (requests.exceptions.ChunkedEncodingError, EOFError):
        cause = "what arrived was cut short, or is not the table"
    except requests.RequestException:
        cause = "the server cannot be reached, or has stopped answering"
    except OSError as error:
        raise InputError(
            f"Cannot write to {path.parent} ({error.strerror or 'no permission'}); "
            "set CCHAINS_CACHE to a folder for downloads."
        ) from error
    raise InputError(
        f"Cannot download {url}: {cause}; try again, or download it yourself and open that file."
    )


@dataclass
class _Bar:
    """Passes on the progress that pooch reports as it would to a tqdm bar."""

    name: str
    progress: Progress
    total: int = 0
    received: int = 0

    def update(self, size: int) -> None:
        self.received += size
        check_size(self.name, max(self.total, self.received))
        self.progress("downloading", min(1.0, self.received / self.total) if self.total else 0.0)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        """Do nothing: the caller owns whatever shows the progress."""


def _check_whole(path: str) -> None:
    """Raise `EOFError` unless a file unpacks to its end and is headed by barcodes."""
    try:
        with open_one(path) as file, file.open() as (stream, _):
            if b"\tTCGA-" not in stream.read(200):
                raise EOFError
            while stream.read(2**22):
                check_size(file.name, stream.tell())
    except InputError as error:
        raise EOFError from error
