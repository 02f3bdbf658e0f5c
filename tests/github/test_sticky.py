"""One comment, whatever the API does."""

import socket

import pytest
from github.fake_api import REPOSITORY, TOKEN, FakeGitHub, Fault

from corpus_bench.github.api import ATTEMPTS, Api, ApiFailed, Clock, Forbidden
from corpus_bench.github.comment import marker
from corpus_bench.github.sticky import StickyComment
from corpus_bench.system.network import LOOPBACK

MARKER = marker("corpus-bench.yml")
NOW = 1_000_000
SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes."


@pytest.fixture
def waits():
    return []


@pytest.fixture
def put(github, waits):
    def put_comment(text, create=True, key=MARKER):
        urls = (github.environment[f"GITHUB_{name}_URL"] for name in ("API", "GRAPHQL"))
        api = Api(*urls, TOKEN, Clock(lambda: NOW, waits.append))
        return StickyComment(api, REPOSITORY, 7, key).put(f"{key}\n{text}", create=create)

    return put_comment


@pytest.mark.parametrize(
    ("login", "has_graphql"),
    [
        ("github-actions[bot]", True),
        ("github-actions[bot]", False),
        ("my-app[bot]", True),
        ("someone", False),
    ],
)
def test_every_kind_of_token_finds_its_own_comment(github, put, login, has_graphql):
    github.login, github.has_graphql = login, has_graphql

    assert [put("one"), put("two"), put("two")] == ["created", "updated", "unchanged"]
    assert github.bodies == [f"{MARKER}\ntwo"]


def test_it_is_found_on_a_later_page_among_look_alikes(github, put):
    github.add_comment(f"{MARKER}\nplanted", "someone")
    github.add_comment(f"> {MARKER}\nquoted", github.login)
    github.add_comment(f"{MARKER}\nby a deleted account", None)
    for _ in range(100):
        github.add_comment(None, "someone")
    others = list(github.bodies)

    assert [put("one"), put("two")] == ["created", "updated"]
    assert github.bodies == [*others, f"{MARKER}\ntwo"]


def test_two_configs_keep_a_comment_each(github, put):
    other = marker("second/corpus-bench.yml")
    for text in ("one", "two"):
        put(text)
        put(text, key=other)

    assert github.bodies == [f"{MARKER}\ntwo", f"{other}\ntwo"]


def test_no_news_starts_no_comment_but_corrects_an_old_one(put):
    assert put("fine", create=False) == "not needed"
    put("failing")
    assert put("fine", create=False) == "updated"


@pytest.mark.parametrize(
    ("fault", "waited"),
    [
        (Fault("POST", 403, SECONDARY), 60),
        (Fault("POST", 429, headers=(("Retry-After", "7"),)), 7),
        (
            Fault(
                "GET", 403, headers=(("x-ratelimit-remaining", 0), ("x-ratelimit-reset", NOW + 30))
            ),
            31,
        ),
        (Fault("GET", 502), 1),
        (Fault("POST", 502), 1),
        (Fault("POST", 502, acts=True), 1),
    ],
)
def test_limits_and_outages_are_waited_out_with_no_second_comment(
    github, put, waits, fault, waited
):
    github.faults.append(fault)

    put("one")

    assert (github.bodies, waits) == ([f"{MARKER}\none"], [waited])


@pytest.mark.parametrize(
    ("fault", "waited"),
    [
        (Fault("GET", 500), [1, 2, 4]),
        (Fault("POST", 503), [1, 2, 4]),
        (Fault("POST", 403, SECONDARY), [60, 120]),
        (Fault("POST", 429, headers=(("Retry-After", "3600"),)), []),
    ],
)
def test_retries_are_bounded(github, put, waits, fault, waited):
    github.faults += [fault] * (ATTEMPTS + 1)

    with pytest.raises(ApiFailed) as failed:
        put("one")

    assert waits == waited
    assert not isinstance(failed.value, Forbidden)


def test_a_refusal_is_not_retried(github, put, waits):
    github.read_only = True

    with pytest.raises(Forbidden):
        put("one")

    assert (github.writes, waits) == (["POST"], [])


def test_the_token_follows_no_link_or_redirect_to_another_server(github, put):
    with FakeGitHub() as elsewhere:
        github.next_page_host = elsewhere.server_url
        for _ in range(101):
            github.add_comment(None, "someone")
        with pytest.raises(ApiFailed, match="another host"):
            put("one")
        assert elsewhere.requests == []

        github.faults.append(Fault("GET", 301, headers=(("Location", elsewhere.server_url),)))
        with pytest.raises(ApiFailed, match="401: Bad credentials"):
            put("one")
    github.violations.remove(f"GET /repos/{REPOSITORY}/issues/7/comments cannot answer 301")


def test_a_server_that_is_down_is_named_after_the_last_attempt(waits):
    with socket.socket() as not_listening:
        not_listening.bind((LOOPBACK, 0))
        url = f"http://{LOOPBACK}:{not_listening.getsockname()[1]}"

        with pytest.raises(ApiFailed, match=r"cannot reach 127\.0\.0\.1: ConnectionError"):
            Api(url, url, TOKEN, Clock(lambda: NOW, waits.append)).call("GET", "/user")

    assert waits == [1, 2, 4]


def test_an_outage_is_no_ground_to_guess_whose_comment_it_is(github, put):
    put("one")
    github.has_graphql = False
    github.faults += [Fault("GET", 500, after=1), *[Fault("GET", 500)] * ATTEMPTS]

    with pytest.raises(ApiFailed, match="GitHub answered 500"):
        put("two")

    assert github.writes == ["POST"]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((200, b"<html>", {}), "answer is not JSON"),
        ((200, {}, {}), "answer to GET .* is not a list"),
        ((400, b"<html>", {}), "GitHub answered 400: Bad Request"),
        ((403, {"message": f"Not {TOKEN}"}, {}), r"GitHub answered 403: Not \*\*\*"),
    ],
)
def test_an_answer_that_is_not_githubs_own_is_a_failure(github, put, answer, said):
    github.answer = lambda *_: answer

    with pytest.raises(ApiFailed, match=said):
        put("one")


def test_pages_that_never_end_are_given_up_on(github, put):
    github.answer = lambda *_: (200, [], {"Link": f'<{github.server_url}/more>; rel="next"'})

    with pytest.raises(ApiFailed, match="has more than 200 pages"):
        put("one")
