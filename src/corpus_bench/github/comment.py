"""A report as Markdown, for the pull request's comment and the job summary."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from corpus_bench.digest import short_digest
from corpus_bench.gate import rules, wording
from corpus_bench.gate.findings import Findings, Problem, mend
from corpus_bench.installation import CONFIG_NAME
from corpus_bench.render.delta import Block, fit, header_changes, summary, text
from corpus_bench.render.delta import blocks as delta_blocks
from corpus_bench.render.escape import printable
from corpus_bench.render.words import counted

COMMENT_BYTES = 65_000

_PROBLEMS_SHOWN = 6


class Circumstances(NamedTuple):
    """What the workflow knows for itself, and so need not take from a report."""

    head: str = ""
    run_url: str | None = None
    # The repository that a pull request comes from, where that is not this one.
    fork: str | None = None
    headline: str = ""
    note: str = ""
    may_mend: bool = True


def marker(config: str) -> str:
    """A digest, because a path could end the HTML comment."""
    return f"<!-- corpus-bench {short_digest(config)} -->"


def is_news(report: Findings) -> bool:
    moved = report.gate and report.gate.before != report.gate.after and not report.gate.first_run
    return not (report.passes and report.delta.is_empty and report.required == "none" and not moved)


def render(report: Findings, circumstances: Circumstances, limit: int = COMMENT_BYTES) -> str:
    key = marker(report.config)
    # A reader's clone has no folder for the checkout's `path`.
    report = report.model_copy(update={"config": report.config.removeprefix(f"{report.checkout}/")})
    blocks = [Block(f"{key}\n{_heading(report, circumstances)}")]
    if lead := " ".join(_lead(report, circumstances)):
        blocks.append(Block(lead))
    if fork := circumstances.fork:
        claim = f"These scores are the claim of the fork {text(fork)}, whose code produced them."
        blocks.append(Block(f"> {claim} Check them with `corpus-bench check` on its branch."))
    blocks += delta_blocks(report.delta, mark_new=report.gate is not None)
    if lines := _problems(report.problems):
        blocks.append(Block("\n".join(lines)))
    if circumstances.may_mend and (command := mend(report)):
        blocks.append(
            Block(f"To mend it, run this and commit what it changes:\n\n{_code(command)}")
        )
    if footer := _footer(report, circumstances):
        blocks.append(Block(f"<sub>{footer}</sub>"))
    url = circumstances.run_url
    return fit(blocks, limit, see=f"See [the run]({url}) for the full report." if url else "")


def _heading(report: Findings, circumstances: Circumstances) -> str:
    name = (
        "corpus-bench" if report.config == CONFIG_NAME else f"corpus-bench ({text(report.config)})"
    )
    headline = circumstances.headline or wording.headline(report)
    return f"### {'✅' if report.passes else '❌'} {name}: {text(headline, 400)}"


def _lead(report: Findings, circumstances: Circumstances) -> list[str]:
    lead = []
    if report.gate and (report.gate.first_run or report.gate.before or report.gate.after):
        described = text(rules.describe(report.gate), 800)
        lead.append(described if report.gate.passes else f"**{described}**")
    if report.gate and not report.gate.first_run:
        is_own_release = report.delta.headers.get("release") == report.delta.headers.get("version")
        keys = ["postgres"] if is_own_release else ["release", "postgres"]
        lead += header_changes(report.delta, keys)
        changes = f"{summary(report.delta).capitalize()}."
        lead.append(f"**{changes}**" if report.delta.regressions else changes)
    if report.is_partial:
        lead.append(text(wording.extent(report), 1000))
    return [*lead, *filter(None, [circumstances.note])]


def _problems(problems: Sequence[Problem]) -> list[str]:
    """A line for each file, since the log has the rest. The version's is in the lead already."""
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        if problem.kind != "version":
            groups.setdefault(problem.file or problem.text, []).append(problem)
    lines = []
    for first, *others in list(groups.values())[:_PROBLEMS_SHOWN]:
        said = first if first.kind == "error" else first.model_copy(update={"line": None})
        # After a word of our own, so that no text can open a heading or a list inside the item.
        lines.append(f"- **{first.kind}**: {text(str(said), 400)}{' (and more)' * bool(others)}")
    more = len(groups) - len(lines)
    return lines + ([f"- and {counted(more, 'more problem')}"] if more else [])


def _code(command: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", command))])
    return f"{fence}sh\n{printable(command)}\n{fence}"


def _footer(report: Findings, circumstances: Circumstances) -> str:
    """No link to the run, which would make every rerun an edit."""
    head = f"Commit {text(circumstances.head[:12])}" if circumstances.head else ""
    return f"{head} against {report.gate.base[:12]}." if head and report.gate else head
