"""Keeps one comment on a pull request, found by its author and its marker."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal

from corpus_bench.github.api import ATTEMPTS, Api, ApiFailed, Forbidden
from corpus_bench.github.inputs import dig

Done = Literal["created", "updated", "unchanged", "not needed"]

_ACTIONS_BOT = "github-actions[bot]"


class StickyComment:
    def __init__(self, api: Api, repository: str, number: int, marker: str) -> None:
        self._api = api
        self._issues = f"/repos/{repository}/issues"
        self._comments = f"{self._issues}/{number}/comments"
        self._marker = marker

    def put(self, body: str, *, create: bool) -> Done:
        """Without `create`, only a comment that is there already is brought up to date."""
        attempt = 0
        while True:
            existing = self._find()
            try:
                if existing is None and not create:
                    return "not needed"
                if existing is None:
                    self._api.call("POST", self._comments, {"body": body})
                    return "created"
                if existing["body"].strip() == body.strip():
                    return "unchanged"
                self._api.call("PATCH", f"{self._issues}/comments/{existing['id']}", {"body": body})
                return "updated"
            except ApiFailed as failure:
                # The POST may have worked after all, or the comment was deleted just now.
                look_again = failure.status == 404 if existing else failure.may_have_acted
                attempt += 1
                if not look_again or attempt == ATTEMPTS or not self._api.pause(2 ** (attempt - 1)):
                    raise

    def _find(self) -> Any:
        for comment in self._api.items(self._comments):
            is_marked = str(dig(comment, "body") or "").startswith(self._marker)
            if is_marked and dig(comment, "user.login") == self._login:
                return comment
        return None

    @cached_property
    def _login(self) -> str:
        """An app's token, the workflow's own included, is refused by `/user` but not by GraphQL."""
        with _unless_refused():
            if login := dig(self._api.query("query { viewer { login } }"), "viewer.login"):
                return str(login)
        with _unless_refused():
            return str(dig(self._api.call("GET", "/user"), "login"))
        return _ACTIONS_BOT


@contextmanager
def _unless_refused() -> Iterator[None]:
    """An outage is no refusal: a guess at the author then could start a second comment."""
    try:
        yield
    except ApiFailed as failure:
        if not isinstance(failure, Forbidden) and failure.status not in (401, 404, 405, 501):
            raise
