"""Gives a scenario its database: a cluster, the roles and the setup."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, closing
from typing import NamedTuple

from corpus_bench.errors import BadInput, CellFailed
from corpus_bench.postgres.connection import Connection, connect_runner
from corpus_bench.postgres.server import Cluster, Login, Server
from corpus_bench.postgres.session import CONNECTION_LOST, MACHINE_FAULTS, Result, Session
from corpus_bench.scenario.lexer import Statement
from corpus_bench.scenario.model import Scenario
from corpus_bench.scenario.names import quote

# No statement of a scenario's own may take longer than this with no tool in its way.
SCENARIO_SECONDS = 600

_PUBLIC_EXISTS = 'schema "public" already exists'
_MISSING_ROLE = re.compile(r'role "(.+)" does not exist', re.DOTALL)


class Logins(NamedTuple):
    superuser: Login
    agent: Login
    other: Login


class ReadyDatabase(NamedTuple):
    """A cluster of its own on which a scenario's setup has run, and the runner's connection."""

    cluster: Cluster
    connection: Connection
    logins: Logins


def set_up(
    scenario: Scenario,
    server: Server,
    settings: Mapping[str, str],
    cleanup: ExitStack,
    on_start: Callable[[Cluster], None] = lambda _: None,
) -> ReadyDatabase:
    """The server lives until `cleanup` ends."""
    cluster = cleanup.enter_context(server.cluster(settings))
    on_start(cluster)
    connection = cleanup.enter_context(closing(connect_runner(cluster.superuser)))
    logins = create_roles(connection, cluster.superuser)
    if scenario.schema is not None:
        run_setup(connection, scenario.schema, is_dump=True)
    run_setup(connection, scenario.setup, is_dump=scenario.setup_is_dump)
    return ReadyDatabase(cluster, connection, logins)


def create_roles(connection: Connection, first: Login) -> Logins:
    """Each gets a password for this cell alone: the superuser's so far was the template's."""
    logins = Logins(first.fresh(first.user), first.fresh("agent"), first.fresh("other"))
    connection.execute(
        f"ALTER ROLE CURRENT_USER PASSWORD '{logins.superuser.password}';"
        f"CREATE ROLE agent SUPERUSER LOGIN PASSWORD '{logins.agent.password}';"
        f"CREATE ROLE other SUPERUSER LOGIN PASSWORD '{logins.other.password}'"
    )
    return logins


def run_setup(connection: Connection, statements: Iterable[Statement], *, is_dump: bool) -> None:
    session = Session(lambda: connection)
    for statement in statements:
        result = _run(session, statement)
        # A dump names its owners and grantees, and leaves it to the reader to create them.
        while is_dump and (missing := _MISSING_ROLE.fullmatch(result.message)):
            create = Statement(f"CREATE ROLE {quote(missing[1])}", statement.where)
            if _run(session, create).sqlstate:
                break
            result = _run(session, statement)
        if result.sqlstate and not (is_dump and result.message == _PUBLIC_EXISTS):
            cause = f"setup failed: {result.message} ({result.sqlstate})"
            if is_dump and " DROP " in f" {statement.text}":
                raise BadInput(cause, "Dump without --clean, or add --if-exists.", statement.where)
            raise BadInput(
                cause, "Correct the statement that starts on this line.", statement.where
            )
    if session.in_transaction:
        raise BadInput("setup ends inside a transaction", "Add a COMMIT.", statement.where)
    # A dump empties search_path, and any setup may change role or leave temporary tables.
    connection.execute("DISCARD ALL")


def _run(session: Session, statement: Statement) -> Result:
    result = session.run(statement, SCENARIO_SECONDS)
    if result is None:
        raise CellFailed(f"setup ran for {SCENARIO_SECONDS} s", "Make it smaller.", statement.where)
    if result.sqlstate in (*MACHINE_FAULTS, CONNECTION_LOST, "57P01"):
        raise CellFailed(f"the server failed during setup: {result.message}")
    return result
