"""The command `new`, and what every command that writes a scenario says afterwards."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from corpus_bench.cli import options
from corpus_bench.cli.output import say
from corpus_bench.errors import BadInput

if TYPE_CHECKING:
    from corpus_bench.config import Project


@click.command()
@click.argument("scenario_id", metavar="ID")
@click.option("--corpus", type=options.PATH, metavar="DIR", help="Default: your scenarios' folder.")
@options.config
def new(scenario_id: str, corpus: Path | None, config: Path | None) -> None:
    """Scaffold a scenario that runs as it is."""
    from corpus_bench.authoring import scaffold
    from corpus_bench.config import Project
    from corpus_bench.inputs.text import shown

    project = Project.load(config)
    created = scaffold.create(own_corpus(project, corpus, scenario_id), scenario_id)
    say_how_to_play(
        project, created, config, f"Wrote {shown(created)}/scenario.yml and setup.sql. "
    )


def own_corpus(project: "Project", given: Path | None, scenario_id: str) -> Path:
    """The folder in which a new scenario of this id goes."""
    from corpus_bench.installation import BUNDLED, bundle
    from corpus_bench.scenario.corpus import locate

    if BUNDLED in project.config.scenarios and (bundle() / "scenarios" / scenario_id).exists():
        raise BadInput(f"a bundled scenario has the id {scenario_id!r}", "Choose another.")
    folder = given or next(iter(project.own_scenario_folders()), project.root / "scenarios")
    return locate(folder) if folder.is_dir() else folder


def say_how_to_play(
    project: "Project", scenario: Path, config: Path | None, lead: str = ""
) -> None:
    from corpus_bench.inputs.text import shown
    from corpus_bench.installation import CONFIG_NAME
    from corpus_bench.scenario.corpus import locate

    own = [locate(folder).resolve() for folder in project.own_scenario_folders() if folder.is_dir()]
    is_listed = scenario.parent.resolve() in own
    command = ["corpus-bench", "explain", scenario.name, "--subject", "reference"]
    command += ["--config", str(config)] if config else []
    command += [] if is_listed else ["--corpus", shown(scenario.parent)]
    say(f"{lead}Try it:\n  {shlex.join(command)}")
    if not is_listed:
        say(f"To play it in every run, put this in {CONFIG_NAME}:")
        say(f"  version: {project.config.version or '1.0.0'}")
        say(f"  scenarios: [{', '.join([*project.config.scenarios, shown(scenario.parent)])}]")
