"""A project as a commit or the working tree has it, and what differs between two of those."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from corpus_bench.config import BUNDLED
from corpus_bench.errors import BadInput
from corpus_bench.gate.rules import Guarded
from corpus_bench.gate.sources import source_paths
from corpus_bench.git.repository import Repository
from corpus_bench.git.snapshot import Snapshot, changed
from corpus_bench.inputs.document import Document
from corpus_bench.inputs.text import decode
from corpus_bench.installation import OWN_PACKAGE, bundle
from corpus_bench.portable_config import PortableConfig, read_portable
from corpus_bench.results import store
from corpus_bench.results.board import Board
from corpus_bench.results.delta import OutsideCauses
from corpus_bench.scenario import corpus
from corpus_bench.scenario.model import Scenario
from corpus_bench.subjects.spec import SubjectSpec
from corpus_bench.system.temporary import temporary_folder
from corpus_bench.versions import is_version


class State:
    def __init__(self, repository: Repository, commit: str | None, config_file: Path) -> None:
        self.repository = repository
        self.snapshot = Snapshot(repository, commit)
        self.root = config_file.parent.resolve()
        self._config_file = self.root / config_file.name
        self._prefix = f"{commit[:12]}:" if commit else ""
        if not repository.inside([self.root]):
            raise BadInput(f"{self.root} is outside the repository at {repository.top}")

    @cached_property
    def document(self) -> Document | None:
        file = self._config_file
        if self.snapshot.commit is None:
            return Document.read(file) if file.exists() else None
        for name in (file.resolve(), file.with_suffix(".yml"), file.with_suffix(".yaml")):
            paths = self.repository.inside([name])
            for path, entry in self.snapshot.files(paths).items():
                text = decode(self.snapshot.read(path, entry), self._prefix + path)
                return Document.from_yaml(text, self._prefix + path)
        return None

    @cached_property
    def outline(self) -> PortableConfig:
        return read_portable(self.document) if self.document else PortableConfig()

    @cached_property
    def result_files(self) -> dict[str, bytes]:
        folder = (self.root / self.outline.results).resolve()
        if self.snapshot.commit is None:
            return store.read_folder(folder)
        if not (paths := self.repository.inside([folder])):
            remedy = "Keep `results` in the repository, and commit it."
            raise BadInput(f"the results in {folder} are outside the repository", remedy)
        files = ((PurePosixPath(p), entry) for p, entry in self.snapshot.files(paths).items())
        return {
            path.name: self.snapshot.read(str(path), entry)
            for path, entry in files
            if str(path.parent) == paths[0]
            and (path.name == store.PAGE or store.may_hold_results(path.name))
        }

    @cached_property
    def board(self) -> Board:
        return store.parse_folder(self.result_files, self._prefix + self.outline.results)

    @property
    def version(self) -> str | None:
        """With no config there, as after a rename, the results still say."""
        recorded = (part.version for part in self.board.values())
        version = self.outline.version if self.document else next(recorded, None)
        if version is not None and not is_version(version):
            raise BadInput(f"the base's version {version!r} is not one", "Choose an earlier base.")
        return version

    def paths(self, names: Iterable[str]) -> list[str]:
        return self.repository.inside(self.root / name for name in names)

    @property
    def corpora(self) -> list[str]:
        return [name for name in self.outline.scenarios if name != BUNDLED]


def method_changes(before: State, after: State) -> list[str]:
    paths = after.paths([*before.outline.method, *after.outline.method])
    return _not_generated(after, changed(before.snapshot, after.snapshot, paths))


def known_causes(before: State, after: State, specs: Iterable[SubjectSpec]) -> OutsideCauses:
    def source_changed(spec: SubjectSpec) -> bool:
        # A command also names what is built or written, which would explain every change.
        now = Snapshot(after.repository, after.snapshot.commit, new_files=spec.paths is not None)
        paths = after.repository.inside(source_paths(spec, after.root))
        return bool(_not_generated(after, changed(before.snapshot, now, paths)))

    release_changed = None
    if before.outline.release != after.outline.release:
        release_changed = True
    elif after.snapshot.files(after.paths([OWN_PACKAGE])):
        release_changed = False
    sources = {spec.name for spec in specs if source_changed(spec)}
    return OutsideCauses(sources, bool(method_changes(before, after)), release_changed)


def guarded(base: State, head: State, scenarios: Sequence[Scenario]) -> Guarded:
    """`head` is the working tree, and `scenarios` are all that it plays."""
    _require_method_paths(base, head)
    paths = head.paths([*base.corpora, *head.corpora])
    files = changed(base.snapshot, head.snapshot, paths)
    folders = {str(PurePosixPath(path).parent) for path in head.snapshot.files(paths)}
    tracked = (s for s in scenarios if folders.intersection(head.repository.inside([s.folder])))
    after = {scenario.id: scenario.digest for scenario in tracked}
    is_same = not files and base.corpora == head.corpora
    before = after if is_same else _scenarios_of(base, paths)
    return Guarded(before, after, files, method_changes(base, head))


def _not_generated(state: State, files: Iterable[str]) -> list[str]:
    results = tuple(f"{path}/" for path in state.paths([state.outline.results]))
    return [file for file in files if not file.startswith(results)]


def _scenarios_of(base: State, paths: Sequence[str]) -> Mapping[str, str]:
    """Read again by this release, so that digests differ only where the scenarios do."""
    with temporary_folder() as top:
        base.snapshot.export(top, paths)
        folders = [top / path for path in base.paths(base.corpora) if (top / path).is_dir()]
        bundled = [bundle() / "scenarios"] if BUNDLED in base.outline.scenarios else []
        if base.document and not folders:
            return {}
        for corpora in (folders, [*folders, *bundled]) if folders else ():
            try:
                return {s.id: s.digest for s in corpus.load(corpora) if top in s.folder.parents}
            except BadInput:
                continue  # A twin may be bundled, or the format one that is no longer read.
    files = map(PurePosixPath, base.snapshot.files(paths))
    present = {file.parent.name for file in files if file.name in corpus.SCENARIO_FILES}
    return {
        s.id: s.digest for part in base.board.values() for s in part.scenarios if s.id in present
    }


def _require_method_paths(base: State, head: State) -> None:
    """A misspelt path would guard nothing, and say nothing."""
    everything = head.paths(head.outline.method)
    files = [*base.snapshot.files(everything), *head.snapshot.files(everything)]
    for index, name in enumerate(head.outline.method):
        paths = head.paths([name])
        if not any(PurePosixPath(file).is_relative_to(path) for path in paths for file in files):
            assert head.document
            remedy = "Name a file or folder of this repository, with no wildcard."
            raise head.document.error(("method", index), f"git has no file at {name!r}", remedy)
