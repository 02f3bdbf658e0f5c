"""Postgres's client encodings, and the statements that name one."""

import re

# Matches at the start of a statement or a line.
NAMES_ENCODING = re.compile(
    r"^(?:set\s+(?:session\s+)?(?:client_encoding\s*(?:=|to)|names)\s*['\"]?|\\encoding\s+)([\w-]+)",
    re.IGNORECASE | re.MULTILINE,
)

_CODECS = {
    **{f"latin{n}": f"latin{n}" for n in range(1, 11)},
    **{f"iso8859{n}": f"iso8859_{n}" for n in (*range(1, 11), *range(13, 17))},
    **{
        f"{name}{n}": f"cp{n}"
        for name in ("win", "windows")
        for n in (866, 874, *range(1250, 1259))
    },
    **dict.fromkeys(("utf8", "unicode"), "utf-8"),
    **dict.fromkeys(("sjis", "shiftjis", "win932"), "cp932"),
    **dict.fromkeys(("koi8", "koi8r"), "koi8_r"),
    "koi8u": "koi8_u",
    "big5": "big5",
    "euccn": "gb2312",
    "eucjp": "euc_jp",
    "eucjis2004": "euc_jis_2004",
    "euckr": "euc_kr",
    "gb18030": "gb18030",
    "gbk": "gbk",
    "johab": "johab",
    "shiftjis2004": "shift_jis_2004",
    "uhc": "cp949",
}


def declared_in(start: bytes) -> str | None:
    """The first encoding that the start of a file names."""
    named = NAMES_ENCODING.search(start.decode("latin1"))
    return named[1] if named else None


def codec_for(encoding: str) -> str | None:
    """Python's name for it."""
    return _CODECS.get(re.sub(r"[\W_]", "", encoding.lower()))
