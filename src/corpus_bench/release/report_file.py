"""Reads reports, which may be an artifact of a stranger's pull request, within limits."""

import os
from pathlib import Path

from corpus_bench.errors import BadInput, Location
from corpus_bench.inputs.document import Document
from corpus_bench.inputs.text import decode, read_bytes, shown
from corpus_bench.limits import MIB
from corpus_bench.release.report import Report

REPORT_NAME = "report.json"
REPORT_BYTES = 16 * MIB
REPORT_VALUES = 500_000
ARTIFACT_BYTES = 64 * MIB
# As many as a matrix can have jobs.
REPORTS = 256
ARTIFACT_ENTRIES = 10_000

_DOWNLOAD = "Give `report` the folder that the check's report was downloaded into."


def parse_report(data: bytes, file: str) -> Report:
    text = decode(data, file)
    # Each wrong value costs the validator an error object, which is far larger than the value.
    if text.count(",") > REPORT_VALUES:
        raise BadInput(f"this report holds more than {REPORT_VALUES} values", where=Location(file))
    # With no line numbers, which come from a parser that is too slow for a stranger's file.
    document = Document(Document.from_json(text, file).data, file, dict)
    if isinstance(document.data, dict) and document.data.get("format") not in (None, 1):
        remedy = "Run the Action at the same release as the check, or a later one."
        raise BadInput("this report has a format that is not known here", remedy, Location(file))
    return document.validate(Report)


def read_report(path: Path) -> Report:
    if path.is_symlink():
        raise BadInput("a report may not be a link", _DOWNLOAD, Location(shown(path)))
    return parse_report(read_bytes(path, REPORT_BYTES), shown(path))


def read_reports(path: Path) -> list[Report]:
    """One file, or every `report.json` in and under a folder."""
    files = _find(path) if path.is_dir() else [path]
    where = Location(shown(path))
    if not files:
        raise BadInput(f"there is no {REPORT_NAME} here", _DOWNLOAD, where)
    if len(files) > REPORTS:
        raise BadInput(f"there are more than {REPORTS} reports here", _DOWNLOAD, where)
    if len(files) > 1 and sum(file.lstat().st_size for file in files) > ARTIFACT_BYTES:
        raise BadInput(f"the reports are over {ARTIFACT_BYTES // MIB} MiB together", "", where)
    return [read_report(file) for file in files]


def _find(folder: Path) -> list[Path]:
    found, waiting, seen = [], [folder], 0
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if (seen := seen + 1) > ARTIFACT_ENTRIES:
                    cause = f"this folder holds more than {ARTIFACT_ENTRIES} files"
                    raise BadInput(cause, _DOWNLOAD, Location(shown(folder)))
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry))
                elif entry.name == REPORT_NAME:
                    found.append(Path(entry))
    return sorted(found)
