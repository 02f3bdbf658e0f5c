"""A small client of GitHub's API, which retries within bounds and keeps the token to one host."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests

from corpus_bench.errors import EnvironmentFailed
from corpus_bench.github.inputs import dig
from corpus_bench.installation import release

ATTEMPTS = 4
# In all, over the life of one client. A comment is not worth holding a job for longer.
PATIENCE_SECONDS = 300

_TIMEOUT_SECONDS = 30
_MOST_PAGES = 200
_SECONDARY_LIMIT_SECONDS = 60


class Clock(NamedTuple):
    """How the client tells the time and waits."""

    now: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep


class ApiFailed(EnvironmentFailed):
    """A request that did not succeed, or of which that cannot be known."""

    def __init__(
        self, cause: str, status: int | None = None, *, may_have_acted: bool = False
    ) -> None:
        super().__init__(cause)
        self.status = status
        self.may_have_acted = may_have_acted


class Forbidden(ApiFailed):
    """The token may not do this, and waiting will not help."""


class Api:
    """REST and GraphQL requests with one token."""

    def __init__(self, url: str, graphql_url: str, token: str, clock: Clock | None = None) -> None:
        self._url = url
        self._graphql_url = graphql_url
        self._token = token
        self._clock = clock or Clock()
        self._waited = 0.0
        self._session = requests.Session()
        self._session.headers.update(
            {
                "Accept": "application/vnd.github+json",
                "User-Agent": f"corpus-bench/{release()}",
                "X-GitHub-Api-Version": "2022-11-28",
            }
        )

    def call(self, method: str, path: str, body: object = None) -> Any:
        """A POST whose outcome is unknown is not repeated: the caller must look first."""
        response = self._send(method, self._url + path, body, repeatable=method != "POST")
        return None if response.status_code == 204 else _json(response)

    def upload(self, url: str, data: bytes) -> None:
        """To a release's `upload_url`, the one other host that the API itself names for a token."""
        self._send("POST", url, data, repeatable=False)

    def query(self, graphql: str) -> Any:
        return dig(_json(self._send("POST", self._graphql_url, {"query": graphql})), "data")

    def items(self, path: str) -> Iterator[Any]:
        url = f"{self._url}{path}{'&' if '?' in path else '?'}per_page=100"
        for _ in range(_MOST_PAGES):
            response = self._send("GET", url)
            if not isinstance(page := _json(response), list):
                raise ApiFailed(f"GitHub's answer to GET {path} is not a list")
            yield from page
            if not (url := response.links.get("next", {}).get("url", "")):
                return
            if urlsplit(url)[:2] != urlsplit(self._url)[:2]:
                raise ApiFailed("GitHub's next page is on another host, which gets no token")
        raise ApiFailed(f"GET {path} has more than {_MOST_PAGES} pages")

    def pause(self, seconds: float) -> bool:
        """False, with no wait, if that would be past this client's patience."""
        if self._waited + seconds > PATIENCE_SECONDS:
            return False
        self._waited += seconds
        self._clock.sleep(seconds)
        return True

    def _send(
        self, method: str, url: str, body: object = None, *, repeatable: bool = True
    ) -> requests.Response:
        content: dict[str, Any] = {"json": body}
        if isinstance(body, bytes):
            content = {"data": body, "headers": {"Content-Type": "application/octet-stream"}}
        attempt = 0
        while True:
            try:
                response = self._session.request(
                    method, url, auth=self._sign, timeout=_TIMEOUT_SECONDS, **content
                )
            except requests.RequestException as error:
                cause = f"cannot reach {urlsplit(url).hostname}: {type(error).__name__}"
                failure, wait = ApiFailed(cause, may_have_acted=True), 2.0**attempt
            else:
                if response.ok:
                    return response
                failure, wait = self._refusal(response, attempt)
            attempt += 1
            is_unsafe = failure.may_have_acted and not repeatable
            if not wait or is_unsafe or attempt == ATTEMPTS or not self.pause(wait):
                raise failure

    def _refusal(self, response: requests.Response, attempt: int) -> tuple[ApiFailed, float]:
        """The failure, and how long to wait before trying again: 0 for never."""
        status, headers = response.status_code, response.headers
        try:
            message = str(dig(response.json(), "message") or response.reason)
        except ValueError:
            message = response.reason
        cause = f"GitHub answered {status}: {message.replace(self._token, '***')[:200]}"
        if status >= 500:
            return ApiFailed(cause, status, may_have_acted=True), 2.0**attempt
        if status in (403, 429):
            if (seconds := headers.get("retry-after", "")).isdecimal():
                return ApiFailed(cause, status), max(int(seconds), 1)
            reset = headers.get("x-ratelimit-reset", "")
            if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
                return ApiFailed(cause, status), max(int(reset) - self._clock.now(), 0) + 1
            if status == 429 or "rate limit" in message.lower() or "too quickly" in message:
                return ApiFailed(cause, status), _SECONDARY_LIMIT_SECONDS * 2**attempt
            return Forbidden(cause, status), 0
        return ApiFailed(cause, status), 0

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # As `auth`, so that no .netrc replaces it. requests drops it on a redirect to another host.
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


@contextmanager
def unless_refused() -> Iterator[None]:
    """For a question that a token may not ask. An outage is no refusal, and no ground to guess."""
    try:
        yield
    except ApiFailed as failure:
        if not isinstance(failure, Forbidden) and failure.status not in (401, 404, 405, 501):
            raise


def _json(response: requests.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise ApiFailed("GitHub's answer is not JSON", may_have_acted=True) from None
