"""Keeps one comment on a pull request, found by its author and its marker."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

from corpus_bench.github.api import ATTEMPTS, Api, ApiFailed, unless_refused
from corpus_bench.github.inputs import dig

Done = Literal["created", "updated", "unchanged", "not needed", "outdated, so not written"]

_ACTIONS_BOT = "github-actions[bot]"


class StickyComment:
    """The one comment that this token keeps on a pull request under this marker."""

    def __init__(self, api: Api, repository: str, number: int, marker: str) -> None:
        self._api = api
        self._issues = f"/repos/{repository}/issues"
        self._comments = f"{self._issues}/{number}/comments"
        self._marker = marker

    def put(
        self, body: str, *, create: bool, is_current: Callable[[], bool] = lambda: True
    ) -> Done:
        """Without `create`, only a comment that is there already is brought up to date.

        `is_current` is asked just before each write, since finding the comment can take minutes.
        """
        attempt = 0
        while True:
            existing = self._find()
            if existing is None and not create:
                return "not needed"
            if existing and existing["body"].strip() == body.strip():
                return "unchanged"
            if not is_current():
                return "outdated, so not written"
            try:
                if existing is None:
                    self._api.call("POST", self._comments, {"body": body})
                    return "created"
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
        with unless_refused():
            if login := dig(self._api.query("query { viewer { login } }"), "viewer.login"):
                return str(login)
        with unless_refused():
            return str(dig(self._api.call("GET", "/user"), "login"))
        return _ACTIONS_BOT
