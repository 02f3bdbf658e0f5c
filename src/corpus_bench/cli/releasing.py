"""Commands that keep the committed results true: update, check, bump and diff."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from corpus_bench.cli import options
from corpus_bench.cli.output import say, warn
from corpus_bench.errors import BadInput, CheckFailed, EnvironmentFailed, Failure

if TYPE_CHECKING:
    from collections.abc import Sequence

    from corpus_bench.config import Project
    from corpus_bench.gate.base import Base
    from corpus_bench.results.format import Results
    from corpus_bench.scenario.model import Scenario

_subjects = click.option(
    "--subjects", default="", metavar="A,B", help="Only these of the config's subjects."
)


@click.command()
@_subjects
@options.postgres
@options.jobs
@options.config
def update(subjects: str, postgres: str | None, jobs: int | None, config: Path | None) -> None:
    """Play everything twice and rewrite the results folder."""
    project = options.project_to_play(config)
    from corpus_bench.gate.update import write

    fresh = _play_twice(project, project.scenarios(), subjects, postgres, jobs)
    say("\n".join(write(project, fresh)))


@click.command()
@click.option("--base", required=True, metavar="REF", help="What the change is measured from.")
@options.postgres
@options.jobs
@options.config
def bump(base: str, postgres: str | None, jobs: int | None, config: Path | None) -> int:
    """Raise `version` as far as the gate needs, and update the results."""
    project = options.project_to_play(config)
    from corpus_bench.gate import rules
    from corpus_bench.gate.update import with_version, write
    from corpus_bench.results.board import split

    if project.config.version is None:
        remedy = "Add `version: 1.0.0`; or, with no corpus of your own, run `corpus-bench update`."
        raise BadInput("there is no version to raise", remedy, project.document.where())
    scenarios = project.scenarios()
    against = _base(project, scenarios, base, exact=False)
    fresh, config_text = _play_twice(project, scenarios, "", postgres, jobs), None
    verdict, delta = against.judge(split(fresh))
    if verdict.needed and not verdict.passes:
        fresh, config_text = with_version(project, fresh, verdict.needed)
        verdict = verdict.model_copy(update={"after": verdict.needed})
    say("\n".join([*write(project, fresh, config_text), rules.describe(verdict)]))
    problems = list(rules.problems(verdict, delta, project.document.where("version")))
    for problem in problems:
        warn(f"✗ {problem}")
    return CheckFailed.exit_status if problems else 0


@click.command()
@click.option("--base", metavar="REF", help="Also apply the version gate and show the delta.")
@click.option(
    "--exact", is_flag=True, help="Compare with REF itself, not where this branch left it."
)
@_subjects
@options.run_texts
@options.twins
@options.suite
@click.option("--fail-on-regression", is_flag=True, help="Fail if a cell got worse.")
@click.option(
    "--report", "report_file", type=options.PATH, metavar="FILE", help="Findings as JSON."
)
@click.option("--out", type=options.PATH, metavar="DIR", help="Keep the fresh results here.")
@options.postgres
@options.jobs
@options.config
def check(
    base: str | None,
    exact: bool,
    subjects: str,
    texts: tuple[str, ...],
    twins: bool,
    suite: str | None,
    fail_on_regression: bool,
    report_file: Path | None,
    out: Path | None,
    postgres: str | None,
    jobs: int | None,
    config: Path | None,
) -> int:
    """Play the cells and compare them with the results folder, byte for byte."""
    from corpus_bench.system.files import write_files

    try:
        project = options.project_to_play(config)
        from corpus_bench.cli.progress import ProgressBar
        from corpus_bench.gate.check import Check
        from corpus_bench.gate.findings import mend
        from corpus_bench.gate.update import kept_subjects
        from corpus_bench.gate.wording import render_text
        from corpus_bench.runner.evidence import write_evidence
        from corpus_bench.runner.run import Options, play
        from corpus_bench.scenario.corpus import Selection, select
        from corpus_bench.subjects.catalog import split_names

        if out and out.resolve() == project.results_folder.resolve():
            raise BadInput("--out names the results folder", "Use `corpus-bench update` for that.")
        how = Options(project.server(postgres), jobs, may_write_locks=False)
        entries, scenarios = kept_subjects(project, split_names(subjects)), project.scenarios()
        chosen = (
            project.choose(Selection(texts, suite, twins), warn)
            if texts or suite
            else select(scenarios, None, None)
        )
        against = None if base is None else _base(project, scenarios, base, exact)
        checker = Check(project, scenarios, against)
        run = play(project, chosen, entries, how, ProgressBar())
    except Failure as failure:
        if report_file:
            from corpus_bench.gate.findings import failed
            from corpus_bench.installation import CONFIG_NAME

            write_files({report_file: failed(failure, str(config or CONFIG_NAME)).text()})
        raise
    write_evidence(run, project.root)
    report = checker.report(run, fail_on_regression=fail_on_regression)
    files = {out / n: body for n, body in checker.fresh_files(run.results).items()} if out else {}
    write_files(files | ({report_file: report.text()} if report_file else {}))
    chosen_server = ["--postgres", postgres] if postgres else []
    say(render_text(report, mend(report, base, chosen_server)))
    if report.has("error"):
        return EnvironmentFailed.exit_status
    return 0 if report.passes else CheckFailed.exit_status


@click.command()
@click.argument("before", metavar="A")
@click.argument("after", metavar="B")
@click.option("--format", "form", type=click.Choice(["text", "markdown", "json"]), default="text")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything differs.")
@options.config
def diff(before: str, after: str, form: str, exit_code: bool, config: Path | None) -> int:
    """Show the score delta from A to B: each a results file, a folder or a git ref."""
    import gc
    import json

    from corpus_bench.gate.diff import diff as delta_between
    from corpus_bench.render.delta import render_markdown, render_text

    gc.disable()  # Reading results makes many objects and no garbage.
    delta = delta_between(before, after, config)
    if form == "json":
        data = {"regressions": delta.regressions, **delta.model_dump(mode="json")}
        # An escape that JSON reads back, where `say` would put a space in a title.
        say(json.dumps(data, indent=2).replace("##[", "#\\u0023["))
    else:
        say(render_text(delta) if form == "text" else render_markdown(delta).rstrip())
    return int(exit_code and not delta.is_empty)


def _base(project: "Project", scenarios: "Sequence[Scenario]", ref: str, exact: bool) -> "Base":
    from corpus_bench.gate.base import Base

    base = Base(project, scenarios, ref, exact=exact)
    if base.compared != base.commit:
        warn(f"{ref} has moved on. Changes count from {base.compared[:12]}, the merge base.")
    return base


def _play_twice(
    project: "Project",
    scenarios: "Sequence[Scenario]",
    names: str,
    postgres: str | None,
    jobs: int | None,
) -> "Results":
    from corpus_bench.cli.progress import ProgressBar
    from corpus_bench.gate.update import kept_subjects, play_twice, require_own_folder
    from corpus_bench.render.lines import totals_line
    from corpus_bench.render.words import counted
    from corpus_bench.runner.run import Options, Run, play
    from corpus_bench.scenario.corpus import select
    from corpus_bench.subjects.catalog import split_names

    entries, how = (
        kept_subjects(project, split_names(names)),
        Options(project.server(postgres), jobs),
    )
    scenarios = select(scenarios, None, None)
    require_own_folder(project)

    def play_once(number: int) -> Run:
        warn(f"Playing {counted(len(scenarios) * len(entries), 'cell')}, pass {number} of 2")
        return play(project, scenarios, entries, how, ProgressBar())

    fresh = play_twice(project, play_once)
    say("\n".join(map(totals_line, fresh.totals)))
    return fresh
