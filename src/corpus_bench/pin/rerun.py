"""Checks a tag with its own scenarios, results and code, away from the working tree."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from corpus_bench.errors import BadInput, Location
from corpus_bench.gate.findings import REPORT_NAME, Findings, Problem
from corpus_bench.gate.history import State
from corpus_bench.git.fetching import is_address, opened
from corpus_bench.git.repository import Repository
from corpus_bench.inputs.document import Document
from corpus_bench.installation import CONFIG_NAME
from corpus_bench.pin import child, installs
from corpus_bench.pin.choice import pinned
from corpus_bench.pin.release import Release, ReleaseSource
from corpus_bench.portable_config import read_pin
from corpus_bench.results import store
from corpus_bench.system.files import write_files
from corpus_bench.system.temporary import temporary_folder

RECEIPT = "receipt.json"


@dataclass(frozen=True)
class Request:
    tag: str
    # A path or a URL.
    source: str
    # Where the receipt and the fresh results go.
    out: Path
    # Relative to the top of the repository. Default: where `source` lies in it, or else the top.
    config: str | None = None
    subjects: str = ""
    jobs: int | None = None


class Outcome(NamedTuple):
    status: int
    commit: str
    report: Findings


def folder_name(tag: str) -> str:
    return re.sub(r"^\.|[^\w.+-]", "_", tag)[:100]


def conclusion(tag: str, outcome: Outcome) -> str:
    report = outcome.report
    if report.has("error"):
        verdict = "could not be rerun"
    elif not report.passes:
        verdict = "does not reproduce"
    elif report.is_partial:
        verdict = f"reproduces in part: only {', '.join(report.checked)} played"
    else:
        verdict = "reproduces byte for byte"
    return f"{tag} ({outcome.commit[:12]}) {verdict}."


def rerun(request: Request, supply: ReleaseSource, show: Callable[[str], None]) -> Outcome:
    # So that a rerun which breaks off leaves no older verdict behind.
    (request.out / RECEIPT).unlink(missing_ok=True)
    with temporary_folder() as scratch:
        # A subject may run as `nobody`, from the project's folder.
        scratch.chmod(0o755)
        with opened(request.source, request.tag, supply.credential) as (repository, commit):
            state, config = _project(repository, commit, request)
            chosen = _release(state, commit, request, supply)
            state.snapshot.export(scratch / "tag")
        # The majors agree in any tag that can pass.
        major = next(iter(state.board.values())).postgres
        arguments = ["check", f"--config={config.name}", f"--postgres=embedded:{major}"]
        arguments += [f"--report={scratch / REPORT_NAME}", f"--out={scratch / 'fresh'}"]
        arguments += [f"--subjects={request.subjects}"] if request.subjects else []
        arguments += [f"--jobs={request.jobs}"] if request.jobs else []
        status = child.run(
            chosen, arguments, scratch / "tag" / config.parent, _without_advice(show)
        )
        report = child.report_of(status, scratch / REPORT_NAME, config.name)
        fresh = store.read_folder(scratch / "fresh")

    files = _hashes(state.result_files, fresh, report)
    if report.passes and (not files or any(len(set(pair.values())) > 1 for pair in files.values())):
        problem = Problem(kind="results", text="the fresh files are not the committed ones")
        report, status = report.model_copy(update={"problems": [problem]}), 1
    receipt: dict[str, Any] = {
        "tag": request.tag,
        "commit": commit,
        "release": {"version": _recorded_release(fresh) or None, "commit": chosen.commit},
        "postgres": report.postgres,
        "platform": report.platform,
        "subjects": report.checked,
        "partial": report.is_partial,
        "files": files,
        "problems": [str(problem) for problem in report.problems],
        "verdict": report.verdict,
    }
    texts = {name: data.decode() for name, data in fresh.items()}
    texts[RECEIPT] = json.dumps(receipt, indent=2) + "\n"
    write_files({request.out / name: text for name, text in texts.items()})
    return Outcome(0 if report.passes else status if status in (1, 2) else 3, commit, report)


def _project(repository: Repository, commit: str, request: Request) -> tuple[State, PurePosixPath]:
    here = [] if is_address(request.source) else [Path(request.source).resolve() / CONFIG_NAME]
    candidates = [repository.top / request.config] if request.config else here
    for file in candidates + ([] if request.config else [repository.top / CONFIG_NAME]):
        state = State(repository, commit, file)
        if state.document and state.board:
            return state, PurePosixPath(state.document.file.partition(":")[2])
    where = Location(f"{request.tag}:{request.config or CONFIG_NAME}")
    if state.document:
        raise BadInput("this tag has no results to reproduce", "Choose a later one.", where)
    raise BadInput("this tag has no such file", "Name its config with --config.", where)


def _release(state: State, commit: str, request: Request, supply: ReleaseSource) -> Release:
    assert state.document
    repository, document = state.repository, state.document
    if read_pin(document).release is None:
        if installs.is_release(repository, commit):
            return installs.install_commit(repository, commit, request.tag, supply)
        # With no pin, the results still say which release made them.
        recorded = next(iter(state.board.values())).release
        document = Document({**document.data, "release": f"v{recorded}"}, document.file, dict)
    if not is_address(request.source):
        return pinned(document, state.root, supply)
    inside = state.root.relative_to(repository.top)
    return pinned(document, "/".join([request.source.rstrip("/"), *inside.parts]), supply)


def _hashes(
    committed: dict[str, bytes], fresh: dict[str, bytes], report: Findings
) -> dict[str, dict[str, str | None]]:
    names = [store.file_name(subject) for subject in report.checked]
    names += [store.PAGE] if names and not report.is_partial else []
    sides = {"committed": committed, "reproduced": fresh}
    return {
        name: {
            side: hashlib.sha256(files[name]).hexdigest() if name in files else None
            for side, files in sides.items()
        }
        for name in names
    }


def _recorded_release(fresh: dict[str, bytes]) -> str:
    return next((json.loads(data)["release"] for n, data in fresh.items() if n != store.PAGE), "")


def _without_advice(show: Callable[[str], None]) -> Callable[[str], None]:
    """A check ends on the command that mends it, and a tag cannot be mended."""

    def filtered(line: str) -> None:
        if not line.startswith(("To mend it", "  corpus-bench ")):
            show(line)

    return filtered
