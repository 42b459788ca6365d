"""From paths, uploads, folders and archives to plain files, within the limits on size."""

import gzip
import io
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

import chardet

from cchains_core.errors import InputError
from cchains_core.formats.grids.limits import check_memory

MAX_BYTES = 4 * 10**9
MAX_FILES = 100_000
MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 2**24
MAX_NESTING = 3

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")
_OPENING = 2**12
_BLOCK = 2**22
_CLUTTER = re.compile(
    r"(^|/)(\.[^/.]|__MACOSX/|logs/|~\$)|\.(cchains|[bs]am|bai|cram|bigWig|bw|f(ast)?q(\.gz)?)$"
)
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)


@dataclass(frozen=True)
class InputFile:
    """One file, which may be gzipped. It is `found` if it came from a folder or an archive.

    Its `path` goes on through any archives that it is in.
    """

    name: str
    size: int
    raw: Callable[[], IO[bytes]]
    path: PurePosixPath
    found: bool = False

    @cached_property
    def encoding(self) -> str | None:
        """The text's encoding, or None for a binary file. A file among many is judged by less of it."""
        start = self.start(2**16 if self.found else min(max(self.size, 2**20), 2**24))
        found = chardet.detect(start, max_bytes=2**24, include_encodings=_ENCODINGS)["encoding"]
        return "utf-8" if found == "ascii" else found

    @contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
        """Yield the unpacked bytes as a stream, and a function that tells what share has been read."""
        try:
            with self.raw() as raw:
                packed = raw.read(2) == _GZIP
                raw.seek(0)
                stream = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if packed else raw
                yield stream, lambda: raw.tell() / max(self.size, 1)
        except _DAMAGE as error:
            raise InputError(f"{self.name} is cut short or damaged; download or copy it again.") from error
        except UnicodeDecodeError as error:
            raise InputError(
                f"{self.name} has characters that cannot be read; save it as 'CSV UTF-8' or as xlsx."
            ) from error

    @cached_property
    def _opening(self) -> bytes:
        with self.open() as (stream, _):
            return stream.read(_OPENING)

    def start(self, size: int = 512) -> bytes:
        """Return the first bytes."""
        if size <= _OPENING:
            return self._opening[:size]
        with self.open() as (stream, _):
            return stream.read(size)

    def first_text(self, size: int = 512) -> str:
        """Return the first bytes as text."""
        return self.start(size).decode(self.encoding or "ascii", "replace")

    def bytes(self, most: int = MAX_BYTES) -> bytes:
        """Return all the bytes, or stop soon after `most` of them."""
        parts = []
        with self.open() as (stream, done):
            while stream.tell() <= most and (part := stream.read(max(self.size, _BLOCK))):
                parts.append(part)
                self._check_growth(stream.tell(), done())
                check_memory(self.name, stream.tell() / 10)  # the parts are copied when they are joined
            return b"".join(parts)

    def blocks(self, size: int = _BLOCK) -> Generator[tuple[int, str, float], None, None]:
        """Yield the text in runs of whole lines, each with its first line's number and the share read."""
        line = 1
        with self.open() as (stream, done), io.TextIOWrapper(stream, self.encoding) as text:
            while block := text.read(size):
                block += (rest := text.readline(MAX_LINE_LENGTH))
                if len(rest) == MAX_LINE_LENGTH:
                    raise InputError(
                        f"{self.name} has a line of over 16 MB, which no table within the limits has."
                    )
                if '"' in block and block.count('"') % 2:  # a quoted cell may go on in the next lines
                    for _ in range(20):
                        block += (rest := text.readline(MAX_LINE_LENGTH))
                        if rest.count('"') % 2:
                            break
                first, line = line, line + block.count("\n")
                if line > MAX_LINES:
                    raise InputError(f"{self.name} has over {MAX_LINES:,} lines, more than CChains takes.")
                self._check_growth(stream.tell(), done())
                yield first, block, done()

    def lines(self) -> Iterator[str]:
        """Yield each line of the text, without its ending."""
        return (line for _, text, _ in self.blocks() for line in text.splitlines())

    def _check_growth(self, unpacked: int, done: float) -> None:
        """Refuse a file that is on course to pass the limit, since gzip does not state the unpacked size."""
        check_size(self.name, max(unpacked, unpacked / done / 1.2 if unpacked > 8 * _BLOCK else 0))


File = str | os.PathLike[str] | IO[bytes] | InputFile
"""A path, a binary file object such as an upload, or a file that is open already."""


def check_size(name: str, size: float) -> None:
    """Refuse data that is past the limit once unpacked."""
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds over {MAX_BYTES / 1e9:g} GB unpacked, the limit; use fewer genes or samples."
        )


def file_name(file: File) -> str:
    """Return what to call a file in messages."""
    name = file if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "upload"))
    return Path(name).absolute().name


@contextmanager
def open_all(files: Iterable[File]) -> Iterator[list[InputFile]]:
    """Yield the files given and those inside the folders and archives given."""
    with ExitStack() as stack:
        sources = []
        for file in files:
            if isinstance(file, InputFile):
                sources.append(file)
                continue
            if isinstance(file, str | os.PathLike) and Path(file).expanduser().is_dir():
                inside = _walk(Path(file).expanduser())
            else:
                inside = [_source(file)]
            tally = _Tally(file_name(file))
            if not (unpacked := [member for source in inside for member in _unpack(source, stack, tally)]):
                raise InputError(f"{file_name(file)} holds no files.")
            sources += unpacked
        yield sources


@contextmanager
def open_one(file: File) -> Iterator[InputFile]:
    """Yield a single file, which may be gzipped or alone in an archive."""
    with open_all([file]) as sources:
        if len(sources) > 1:
            raise InputError(f"{file_name(file)} holds {len(sources):,} files; give the one that is meant.")
        yield sources[0]


def _source(file: str | os.PathLike[str] | IO[bytes]) -> InputFile:
    name = file_name(file)
    if isinstance(file, str | os.PathLike):
        path = Path(file).expanduser()
        if not path.exists():
            raise InputError(f"There is no file or folder called {path}.")
        if path.is_file():
            return InputFile(
                name, path.stat().st_size, lambda: path.open("rb"), PurePosixPath(path.absolute().as_posix())
            )
        with path.open("rb") as pipe:
            content = pipe.read()
    else:
        if file.seekable():
            file.seek(0)
        content = file.getvalue() if isinstance(file, io.BytesIO) else file.read()
        if isinstance(content, str):
            content = content.encode()
    return InputFile(name, len(content), partial(io.BytesIO, content), PurePosixPath(name))


def _walk(folder: Path) -> list[InputFile]:
    paths, tally = [], _Tally(folder.name)
    for path in folder.rglob("*"):
        tally.add(0)
        if path.is_file() and not _CLUTTER.search(path.relative_to(folder).as_posix()):
            paths.append(path)
    return [replace(_source(path), found=True) for path in sorted(paths)]


@dataclass
class _Tally:
    """The files and bytes found so far in one folder or archive, which must stay within the limits."""

    name: str
    files: int = 0
    size: int = 0

    def add(self, size: int) -> None:
        self.files, self.size = self.files + 1, self.size + size
        if self.files > MAX_FILES:
            raise InputError(f"{self.name} holds over {MAX_FILES:,} files, more than CChains takes.")
        check_size(self.name, self.size)


def _unpack(source: InputFile, stack: ExitStack, tally: _Tally, depth: int = 0) -> list[InputFile]:
    """Return the file itself, or the files in it and in the archives that it holds."""
    check_size(source.name, source.size)
    start = source.start()
    if start[257:262] != b"ustar" and not start.startswith(_ZIP):
        return [source]
    if depth > MAX_NESTING:
        raise InputError(
            f"{tally.name} has archives within archives over {MAX_NESTING} deep; unpack it first."
        )
    members = (_unzip if start.startswith(_ZIP) else _untar)(source, stack, tally)
    if members is None:
        return [source]
    return [file for member in members for file in _unpack(member, stack, tally, depth + 1)]


def _member(archive: InputFile, name: str, size: int, raw: Callable[[], IO[bytes]]) -> InputFile:
    path = archive.path.with_name(archive.name.split(".")[0] or "archive") / name.lstrip("/")
    return InputFile(path.name, size, raw, path, found=True)


def _unzip(source: InputFile, stack: ExitStack, tally: _Tally) -> list[InputFile] | None:
    """Return the members of a zip archive, or None if it is a workbook."""
    stream = stack.enter_context(source.open())[0]
    if isinstance(stream, zipfile.ZipExtFile):  # each step back in it would unpack it again from its start
        check_memory(source.name, source.size / 8)
        stream = io.BytesIO(stream.read())
    archive = stack.enter_context(zipfile.ZipFile(stream))
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    if any(member.header_offset < 0 for member in members):
        raise zipfile.BadZipFile
    for member in members:
        tally.add(member.file_size)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return None
    if any(
        m.flag_bits & 1 or m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members
    ):
        raise InputError(f"{source.name} has a password or an unusual compression; unpack it first.")
    return [
        _member(source, member.filename, member.file_size, partial(archive.open, member))
        for member in members
        if not member.is_dir() and not _CLUTTER.search(member.filename)
    ]


def _untar(source: InputFile, stack: ExitStack, tally: _Tally) -> list[InputFile]:
    """Copy the members to a scratch folder, since a gzipped tar can only be read from start to end."""
    members, scratch = {}, Path(stack.enter_context(tempfile.TemporaryDirectory()))
    with source.open() as (stream, _), tarfile.open(fileobj=stream, mode="r:") as archive:
        for count, member in enumerate(archive):
            tally.add(member.size)
            if member.isfile() and not _CLUTTER.search(member.name):
                with (copy := scratch / str(count)).open("wb") as out:
                    shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), out, _BLOCK)
                members[member.name] = _member(source, member.name, member.size, _source(copy).raw)
        # tarfile stops without complaint at a cut between two members; a whole archive ends in zeros.
        if not stream.read(_BLOCK):
            raise EOFError
    return [members[name] for name in sorted(members)]
