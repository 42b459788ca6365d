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
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from cchains_core.errors import InputError

File = str | os.PathLike[str] | IO[bytes]
"""A path, or a binary file object such as an upload."""

MAX_BYTES = 4 * 10**9
MAX_FILES = 100_000
MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 2**24

_GZIP = b"\x1f\x8b"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_BLOCK = 2**22
_CLUTTER = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|logs/|~\$)")
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)


@dataclass(frozen=True)
class InputFile:
    """One file, which may be gzipped. It is `found` if it came from a folder or an archive."""

    name: str
    size: int
    raw: Callable[[], IO[bytes]]
    found: bool = False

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
            raise InputError(f"{self.name} is not UTF-8 text; save it as 'CSV UTF-8' or as xlsx.") from error

    def start(self, size: int = 512) -> bytes:
        """Return the first bytes."""
        with self.open() as (stream, _):
            return stream.read(size)

    def bytes(self, most: int = MAX_BYTES) -> bytes:
        """Return all the bytes, or stop soon after `most` of them."""
        parts = []
        with self.open() as (stream, done):
            while stream.tell() <= most and (part := stream.read(max(self.size, _BLOCK))):
                parts.append(part)
                self._check_growth(stream.tell(), done())
            return b"".join(parts)

    def blocks(self, size: int = _BLOCK) -> Generator[tuple[int, str, float], None, None]:
        """Yield the text in runs of whole lines, each with its first line's number and the share read."""
        line = 1
        with self.open() as (stream, done), io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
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

    def _check_growth(self, unpacked: int, done: float) -> None:
        """A gzip file does not state its size, so refuse it once it is well on course for the limit."""
        check_size(self.name, max(unpacked, unpacked / done / 1.2 if unpacked > 8 * _BLOCK else 0))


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
            if isinstance(file, str | os.PathLike) and Path(file).expanduser().is_dir():
                inside = _walk(Path(file).expanduser())
            else:
                inside = [_source(file)]
            unpacked = [member for source in inside for member in _unpack(source, stack)]
            if not unpacked:
                raise InputError(f"{file_name(file)} holds no files.")
            sources += unpacked
            check_size(file_name(file), sum(source.size for source in sources))
        yield sources


@contextmanager
def open_one(file: File) -> Iterator[InputFile]:
    """Yield a single file, which may be gzipped or alone in an archive."""
    with open_all([file]) as sources:
        if len(sources) > 1:
            raise InputError(f"{file_name(file)} holds {len(sources):,} files; give the one that is meant.")
        yield sources[0]


def _source(file: File) -> InputFile:
    name = file_name(file)
    if isinstance(file, str | os.PathLike):
        path = Path(file).expanduser()
        if not path.exists():
            raise InputError(f"There is no file or folder called {path}.")
        if path.is_file():
            return InputFile(name, path.stat().st_size, lambda: path.open("rb"))
        with path.open("rb") as pipe:
            content = pipe.read()
    else:
        if file.seekable():
            file.seek(0)
        content = file.getvalue() if isinstance(file, io.BytesIO) else file.read()
        if isinstance(content, str):
            content = content.encode()
    return InputFile(name, len(content), partial(io.BytesIO, content))


def _walk(folder: Path) -> list[InputFile]:
    paths = []
    for count, path in enumerate(folder.rglob("*")):
        _check_count(folder.name, count)
        if path.is_file() and not _CLUTTER.search(path.relative_to(folder).as_posix()):
            paths.append(path)
    return [replace(_source(path), found=True) for path in sorted(paths)]


def _unpack(source: InputFile, stack: ExitStack) -> list[InputFile]:
    check_size(source.name, source.size)
    start = source.start()
    if start[257:262] == b"ustar":
        return _untar(source, Path(stack.enter_context(tempfile.TemporaryDirectory())))
    if not start.startswith(_ZIP):
        return [source]
    archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(source.open())[0]))
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    if any(member.header_offset < 0 for member in members):
        raise zipfile.BadZipFile
    _check_count(source.name, len(members))
    check_size(source.name, sum(member.file_size for member in members))
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # a workbook
        return [source]
    if any(
        m.flag_bits & 1 or m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members
    ):
        raise InputError(f"{source.name} has a password or an unusual compression; unpack it first.")
    return [
        InputFile(PurePosixPath(member.filename).name, member.file_size, partial(archive.open, member), True)
        for member in members
        if not member.is_dir() and not _CLUTTER.search(member.filename)
    ]


def _untar(source: InputFile, scratch: Path) -> list[InputFile]:
    """Copy the members to `scratch`, since a gzipped tar can only be read from start to end."""
    members, size = {}, 0
    with source.open() as (stream, _), tarfile.open(fileobj=stream, mode="r:") as archive:
        for count, member in enumerate(archive):
            _check_count(source.name, count)
            check_size(source.name, size := size + member.size)
            if member.isfile() and not _CLUTTER.search(member.name):
                with (copy := scratch / str(count)).open("wb") as out:
                    shutil.copyfileobj(cast(IO[bytes], archive.extractfile(member)), out, _BLOCK)
                members[member.name] = replace(
                    _source(copy), name=PurePosixPath(member.name).name, found=True
                )
        # tarfile stops without complaint at a cut between two members; a whole archive ends in zeros.
        if not stream.read(_BLOCK):
            raise EOFError
    return [members[name] for name in sorted(members)]


def _check_count(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{name} holds over {MAX_FILES:,} files, more than CChains takes.")
