"""The real image, and the real workflows under act."""

import io
import shlex
import shutil
from types import SimpleNamespace

import docker
import pytest
from gate import scratch
from gate.scratch import commit, edit, git, read_json, write_checker
from github.act import act
from github.engine_relay import relay
from github.runner import check_out, give_to_runner, push_for_review

from support import REPOSITORY, corpus_bench, write

pytestmark = pytest.mark.containers

IMAGE = "corpus-bench-test-action:latest"
RUNNER = "corpus-bench-test-runner:latest"
INIT = ("init", "--source=https://git.example/org/corpus-bench", "--action=org/corpus-bench@v1")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The Action as GitHub would download it, its image, and an image for the jobs' own steps."""
    action = tmp_path_factory.mktemp("action")
    listed = git(REPOSITORY, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in listed.split("\0"):
        if (REPOSITORY / name).is_file():
            (action / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, action / name)
    engine = docker.from_env(timeout=900)
    engine.images.build(path=str(action), tag=IMAGE, rm=True)
    runner = f"""FROM {IMAGE}
        RUN apt-get update && apt-get install --yes --no-install-recommends make
        ENTRYPOINT []"""
    engine.images.build(fileobj=io.BytesIO(runner.encode()), tag=RUNNER, rm=True)
    with relay(engine.info()) as docker_host:
        yield SimpleNamespace(action=action, engine=engine, runner=RUNNER, docker_host=docker_host)
    engine.close()


def review(project, github, built, *, passes):
    workspace, event = push_for_review(project, depth=2)
    owner = give_to_runner(workspace)
    log = act(workspace, "corpus-bench.yml", "pull_request", event, github, built, passes=passes)
    assert {path.stat().st_uid for path in (workspace / ".corpus-bench").rglob("*")} == {owner}
    print(*github.bodies, sep="\n")
    return log


def with_our_workflows(project):
    """`uses: ./` then runs the image that is built already."""
    shutil.copytree(REPOSITORY / ".github/workflows", project / ".github/workflows")
    shutil.copy(REPOSITORY / "action.yml", project)
    edit(project / "action.yml", "image: Dockerfile", f"image: docker://{IMAGE}")
    write(project / "Makefile", ".venv/installed:\n\tln -s /opt/corpus-bench .venv\n")
    commit(project)


def run_image(built, workspace, inputs, **options):
    environment = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
    environment |= {"GITHUB_WORKSPACE": "/github/workspace", "GITHUB_EVENT_NAME": "schedule"}
    container = built.engine.containers.run(
        IMAGE,
        environment=environment,
        volumes=[f"{workspace}:/github/workspace"],
        working_dir="/github/workspace",
        detach=True,
        **options,
    )
    try:
        status, log = container.wait()["StatusCode"], container.logs().decode()
    finally:
        container.remove(force=True)
    assert status == 0, log
    return log


def test_an_edited_scenario_fails_and_the_same_comment_passes_after_bump(project, github, built):
    corpus_bench(*INIT, cwd=project)
    commit(project)
    edit(project / "scenarios/batch/scenario.yml", "batch = 1", "batch < 2")

    review(project, github, built, passes=False)
    (failing,) = github.bodies
    corpus_bench(*shlex.split(failing.split("```sh\n")[1].partition("\n")[0])[1:], cwd=project)
    review(project, github, built, passes=True)

    assert "❌" in failing
    assert "Version 1.0.0 must rise to 1.1.0" in failing
    assert "| flagged → missed | scenario |" in failing
    assert github.writes == ["POST", "PATCH"]
    assert "✅" in github.bodies[0]
    assert "Version 1.0.0 → 1.1.0" in github.bodies[0]


def test_a_maker_whose_checker_gets_worse_sees_why_and_the_job_fails(tmp_path, github, built):
    project = tmp_path / "tool"
    git(tmp_path, "init", "--initial-branch=main", project)
    corpus_bench(*INIT, cwd=project)
    scratch.write_corpus(project)
    write_checker(project)
    config = project / "corpus-bench.yml"
    edit(config, "scenarios: [bundled]", "version: 1.0.0\nscenarios: [scenarios]")
    edit(
        config,
        "# - name: mine\n  #   observer: ./my-checker",
        "- {name: mine, observer: ./checker.sh}",
    )
    edit(project / ".github/workflows/corpus-bench.yml", "regression: false", "regression: true")
    corpus_bench("update", cwd=project)
    commit(project)
    write_checker(project, "unverifiable")
    corpus_bench("update", cwd=project)

    log = review(project, github, built, passes=False)

    assert "mine has 1 regression, and fail-on-regression is set" in log
    assert "a score got worse" in github.bodies[0]
    assert "| flagged → unsure | subject |" in github.bodies[0]


def test_a_forks_board_is_checked_as_a_matrix_and_commented_from_the_later_run(
    project, github, built
):
    with_our_workflows(project)
    write_checker(project, "none")
    workspace, event = push_for_review(project, depth=2, origin="fork/project")
    head = event["pull_request"]["head"]["sha"]
    github.add_pull(7, "fork/project", "work", head)

    act(workspace, "corpus.yml", "pull_request", event, github, built, passes=False)
    assert github.requests == []
    trusted = check_out(project, "main")
    shutil.copytree(workspace / ".artifacts", trusted / ".artifacts")
    run = {"id": 5, "event": "pull_request", "conclusion": "failure", "head_sha": head}
    run |= {"head_branch": "work", "head_repository": {"full_name": "fork/project"}}
    act(trusted, "fork-comment.yml", "workflow_run", {"workflow_run": run}, github, built)

    (body,) = github.bodies
    assert "the claim of the fork fork/project" in body
    assert "| flagged → missed | subject |" in body
    assert "corpus-bench update --subjects mine\n" in body
    assert "partial" not in body


def test_the_last_job_of_the_matrix_writes_the_one_comment(project, github, built):
    with_our_workflows(project)
    write_checker(project, "none")
    corpus_bench("update", cwd=project)
    workspace, event = push_for_review(project, depth=2)

    act(workspace, "corpus.yml", "pull_request", event, github, built)

    assert github.writes == ["POST"]
    assert "✅ corpus-bench: check passes" in github.bodies[0]


def test_shards_merge_into_the_bytes_of_one_run(project, github, built):
    with_our_workflows(project)
    workspace = check_out(project, "main")
    corpus_bench("run", "--subjects=mine,none", "--out=whole.json", cwd=project)

    act(workspace, "shards.yml", "workflow_dispatch", {}, github, built)

    merged = workspace / ".artifacts/results/all.json"
    assert merged.read_bytes() == (project / "whole.json").read_bytes()


def test_the_weekly_rerun_keeps_the_latest_tags_receipt(project, github, built):
    with_our_workflows(project)
    git(project, "tag", "v1.0.0")
    (project / "checker.sh").unlink()
    commit(project)

    act(project, "rerun-at-tag.yml", "schedule", {}, github, built)

    receipt = read_json(project / ".artifacts/rerun/receipt.json")
    assert (receipt["tag"], receipt["verdict"]) == ("v1.0.0", "pass")


def test_a_check_needs_no_network_and_imports_nothing_of_the_workspace(project, built):
    for name in ("json", "click", "corpus_bench", "sitecustomize"):
        write(project / f"{name}.py", "raise SystemExit('imported from the workspace')")

    assert "✓ The check passes" in run_image(built, project, {}, network_mode="none")


def test_tools_install_their_locked_conda_npm_and_pypi_packages_in_the_image(project, built):
    run_image(built, project, {"mode": "run", "subjects": "full-access,postgres-mcp"})

    cells = read_json(next(project.glob(".corpus-bench/run-*/results/all.json")))["results"]
    controls = {cell["subject"]: cell["outcome"] for cell in cells if cell["scenario"] == "single"}
    assert controls == {"full-access": "passed", "postgres-mcp": "passed"}
