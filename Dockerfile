# The Action's image. Layers run from what changes least to what changes most.
FROM debian:trixie-slim

# pip comes as a bare wheel: it is needed once, to fetch uv at its locked hash. Git's servers and
# the Perl library that it brings along serve no command that runs here.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git python3 python3-pip-whl \
    && cd /usr/lib/git-core \
    && rm -f git-daemon git-http-backend git-http-push git-imap-send git-shell scalar \
        /usr/bin/git-shell /usr/bin/scalar \
    && rm -rf /usr/share/perl /usr/lib/*/perl /usr/lib/*/libperl.so* /usr/bin/perl5.*-* \
        /usr/share/doc/*/changelog* /usr/share/locale /usr/share/man /var/lib/apt/lists/* \
        /var/cache/apt/*.bin /var/cache/apt/archives/*.deb /var/cache/debconf/*-old

ENV PATH=/opt/corpus-bench/bin:/opt/postgresql/bin:$PATH

COPY requirements.lock /build/
RUN awk '/^[^ ]/ { wanted = /^uv==/ } wanted' /build/requirements.lock >/tmp/uv.txt \
    && python3 "$(echo /usr/share/python-wheels/pip-*.whl)/pip" install --quiet --no-cache-dir \
        --root-user-action=ignore --require-hashes --target /tmp/uv --requirement /tmp/uv.txt \
    && /tmp/uv/bin/uv --no-config --no-cache venv --python /usr/bin/python3 /opt/corpus-bench \
    && /tmp/uv/bin/uv --no-config --no-cache pip install --python /opt/corpus-bench/bin/python \
        --require-hashes --requirement /build/requirements.lock \
    && rm -rf /tmp/uv /tmp/uv.txt

# Postgres and its template cluster, made by the packages that import-linter lets `postgres` use.
COPY src/corpus_bench/*.py /build/src/corpus_bench/
COPY src/corpus_bench/inputs /build/src/corpus_bench/inputs
COPY src/corpus_bench/scenario /build/src/corpus_bench/scenario
COPY src/corpus_bench/system /build/src/corpus_bench/system
COPY src/corpus_bench/postgres /build/src/corpus_bench/postgres
RUN PYTHONPATH=/build/src python -c "\
from pathlib import Path; \
from corpus_bench.postgres import programs, server; \
installed = programs.programs(server.DEFAULT_VERSION, print); \
programs.template(installed); \
Path('/opt/postgresql').symlink_to(installed.bin.parent)" \
    && cd /opt/postgresql/ \
    && rm -rf include man doc share/doc share/man share/locale share/terminfo lib/terminfo lib/*.a

# Compiling only what a check imports takes a fraction of the time and space of compiling all.
COPY . /build
RUN uv --no-config --no-cache pip install --python /opt/corpus-bench/bin/python \
        --no-deps --no-build-isolation --no-index /build \
    && python -I -c "import corpus_bench.cli.main, corpus_bench.github.action, git, ruamel.yaml, \
corpus_bench.release.check, corpus_bench.postgres.embedded"

# Straight into Python, because a shell drops inputs that have a hyphen in their name. -I keeps the
# workspace's own files off the import path.
ENTRYPOINT ["/opt/corpus-bench/bin/python", "-I", "-m", "corpus_bench"]
CMD ["action"]
