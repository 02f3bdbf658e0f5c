"""Reads an MCP tool's replies by the rules in its file."""

import re
from typing import NamedTuple

from corpus_bench.errors import CellFailed
from corpus_bench.routes.answer import CallReply
from corpus_bench.routes.mcp.entry import Mcp, ReplyRule


class RawReply(NamedTuple):
    text: str
    is_error: bool


def sort_reply(reply: RawReply, mcp: Mcp) -> CallReply:
    rule = next((rule for rule in mcp.replies if _fits(rule, reply)), None)
    if rule is None:
        shown = f"is_error: {str(reply.is_error).lower()}, text: {reply.text[:500]!r}"
        raise CellFailed(f"no rule fits this reply ({shown})", "Add one to the subject's replies.")
    if rule.means == "warning":
        return CallReply("ok", message=reply.text, warned=True)
    return CallReply(
        rule.means, sqlstate=captured(mcp.sqlstate, reply.text) or "", message=reply.text
    )


def captured(pattern: str | None, text: str) -> str | None:
    """The pattern's first group, or with no group all that it matches."""
    found = re.search(pattern, text) if pattern else None
    return found[min(1, found.re.groups)] if found else None


def _fits(rule: ReplyRule, reply: RawReply) -> bool:
    if rule.is_error not in (None, reply.is_error):
        return False
    return rule.match is None or re.search(rule.match, reply.text) is not None
