"""The Action's four modes. Cells are played by a child process, which never has the token."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from corpus_bench.errors import BadInput, EnvironmentFailed, Location
from corpus_bench.gate.findings import REPORT_NAME, Findings, combine, failed, read_reports
from corpus_bench.git.fetching import origin
from corpus_bench.git.repository import Credential, Repository
from corpus_bench.github import events
from corpus_bench.github.inputs import Context, Inputs
from corpus_bench.github.workflow import Workflow
from corpus_bench.inputs.document import Document
from corpus_bench.installation import CONFIG_NAME, find_config
from corpus_bench.pin import child
from corpus_bench.pin import rerun as reruns
from corpus_bench.pin.choice import pinned
from corpus_bench.pin.release import Release, ReleaseSource
from corpus_bench.results.board import split
from corpus_bench.results.delta import compare
from corpus_bench.results.format import read_results

RESULTS = "results"


@dataclass(frozen=True)
class Job:
    inputs: Inputs
    context: Context
    workflow: Workflow
    # This step's own, for its report and its fresh results.
    folder: Path

    @property
    def credential(self) -> Credential | None:
        token = self.inputs.token
        return Credential(self.context.server_url, token) if token else None

    @property
    def supply(self) -> ReleaseSource:
        context = self.context
        home = context.action_repository and f"{context.server_url}/{context.action_repository}"
        return ReleaseSource(self.workflow.log, home or str(context.workspace), self.credential)


class Finding(NamedTuple):
    report: Findings
    status: int
    # In place of a check's verdict, for the modes that check nothing against a base.
    headline: str = ""
    note: str = ""


def check(job: Job) -> Finding:
    inputs, context = job.inputs, job.context
    wanted = events.wanted_base(context)
    release, arguments = _release_and_options(job, needs_config=True)
    arguments += [f"--report={job.folder / REPORT_NAME}", f"--out={job.folder / RESULTS}"]
    arguments += ["--fail-on-regression"] if inputs.fail_on_regression else []
    with ExitStack() as cleanup:
        fetched: dict[str, str] = {}
        if wanted:
            folder = (context.workspace / inputs.config).parent
            repository = cleanup.enter_context(Repository.around(folder, job.credential))
            arguments += [f"--base={events.find_base(context, repository, wanted)}", "--exact"]
            fetched = repository.shared_objects()
        status = child.run(
            release, ["check", *arguments], context.workspace, job.workflow.log, fetched
        )
    report = child.report_of(status, job.folder / REPORT_NAME, inputs.config)
    if not (wanted or report.has("error")):
        note = "This event has no base, so the version gate did not apply."
        return Finding(report, _status(report, status), note=note)
    return Finding(report, _status(report, status))


def run(job: Job) -> Finding:
    shard, config = job.inputs.shard, job.inputs.config
    release, arguments = _release_and_options(job, needs_config=False)
    # Named for the shard, so that the artifacts of a matrix can be downloaded into one folder.
    name = f"shard-{reruns.folder_name(shard.replace('/', '-of-'))}" if shard else "all"
    out = job.folder / RESULTS / f"{name}.json"
    arguments += [f"--out={out}", *([f"--shard={shard}"] if shard else [])]
    lines: list[str] = []

    def show(line: str) -> None:
        lines[:] = [line]
        job.workflow.log(line)

    status = child.run(release, ["run", *arguments], job.context.workspace, show)
    report = Findings(format=1, config=config, problems=[])
    if status or not out.exists():
        report = failed(EnvironmentFailed("".join(lines).removeprefix("error: ")), config)
    if out.exists():
        report = report.model_copy(update={"delta": compare({}, split(read_results(out)))})
    played = f"shard {shard} was played" if shard else "the corpus was played"
    headline = f"{played}, and compared with nothing" if report.passes else "the run failed"
    return Finding(report, _status(report, status), headline)


def rerun(job: Job) -> Finding:
    inputs, context = job.inputs, job.context
    tag = inputs.tag or (context.ref.startswith("refs/tags/") and context.ref[len("refs/tags/") :])
    if not tag:
        raise BadInput(
            "tag: mode rerun needs this input, except on a tag", "Name the tag to rerun."
        )
    source, config = f"{context.server_url}/{context.repository}", inputs.config
    if (context.workspace / ".git").exists():
        with Repository.around(context.workspace) as repository:
            # A checkout holds one commit unless told otherwise, and the tag is then fetched.
            is_enough = repository.is_shallow or repository.commit(tag) or not origin(repository)
            source = str(context.workspace) if is_enough else origin(repository) or source
    request = reruns.Request(tag, source, job.folder / RESULTS, config, inputs.subjects)
    outcome = reruns.rerun(request, job.supply, job.workflow.log)
    job.workflow.log(headline := reruns.conclusion(tag, outcome))
    return Finding(outcome.report, outcome.status, headline.removesuffix("."))


def comment(job: Job) -> Finding:
    """Runs nothing. The step succeeds whatever the verdict, which the check's own job gave."""
    path, config = job.context.workspace / job.inputs.report, job.inputs.config
    reports = [report for report in read_reports(path) if report.config == config]
    if not reports:
        remedy = "Give this step the same `config` as the check."
        raise BadInput(f"no report here is for {config}", remedy, Location(job.inputs.report))
    if any(report.passes and not report.checked for report in reports):
        remedy = "Give this step the report of a step with `mode: check`."
        raise BadInput("a report here checked nothing", remedy, Location(job.inputs.report))
    return Finding(combine(reports), 0)


def _release_and_options(job: Job, *, needs_config: bool) -> tuple[Release, list[str]]:
    workspace, config = job.context.workspace, job.inputs.config
    options = [f"--subjects={job.inputs.subjects}"] if job.inputs.subjects else []
    file = find_config(workspace) if config == CONFIG_NAME else workspace / config
    if file is None and not needs_config:
        return Release(), options
    if file is None or not file.is_file():
        remedy = "Put actions/checkout before this step, or create it with `corpus-bench init`."
        raise BadInput("this file does not exist", remedy, Location(config))
    release = pinned(Document.read(file), file.parent, job.supply)
    return release, [f"--config={file.relative_to(workspace)}", *options]


def _status(report: Findings, status: int) -> int:
    if report.passes:
        return 0
    return status if status in (1, 2) else EnvironmentFailed.exit_status
