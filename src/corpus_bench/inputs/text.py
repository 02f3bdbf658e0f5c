"""Text files as editors save them: UTF-8, 16 or 32, with or without a BOM, any line ending."""

import codecs
from pathlib import Path

from corpus_bench.errors import BadInput, Location
from corpus_bench.limits import MIB

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path, limit: int) -> bytes:
    where = Location(shown(path))
    try:
        if not path.is_file():
            state = "is not a regular file" if path.exists() else "does not exist"
            raise BadInput(f"this file {state}", "Check the path.", where)
        if path.stat().st_size > limit:
            raise BadInput(f"the file is larger than {limit // MIB} MiB", "Make it smaller.", where)
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read the file: {error.strerror}", where=where) from None


def read_text(path: Path, limit: int) -> str:
    return decode(read_bytes(path, limit), shown(path))


def decode(data: bytes, file: str) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        where = Location(file, data.count(b"\n", 0, error.start) + 1)
        raise BadInput(f"this is not {encoding.upper()} text", "Save it as UTF-8.", where) from None
    if "\0" in text:
        where = Location(file, text.count("\n", 0, text.index("\0")) + 1)
        cause = "there is a NUL character here, as in a binary file or UTF-16 with no BOM"
        raise BadInput(cause, "Save it as UTF-8 text.", where)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def shown(path: Path) -> str:
    """A path as the user would type it from here."""
    try:
        return str(path.relative_to(Path.cwd()))
    except ValueError:
        return str(path)
