"""What a step can't do as the client did is said in a note, and never passes in silence."""

import re

# For messages that libpq never sends. It talks on a connection that libpq has opened.
BY_HAND = r"""
        import socket, struct
        def by_hand(db, *messages, readies=1):
            with socket.socket(fileno=os.dup(db.pgconn.socket)) as wire:
                wire.settimeout(120)
                wire.sendall(b"".join(m[:1] + struct.pack("!i", len(m) + 3) + m[1:] for m in messages))
                heard = b""
                while heard.count(b"Z\0\0\0\5") < readies:
                    heard += wire.recv(1 << 16)
        def execute(portal, rows):
            return b"E" + portal + b"\0" + struct.pack("!i", rows)
        BIND = b"B\0\0" + bytes(6)
"""


def obstacles(made):
    """Each note's cause, and whether a failing statement stands in for the call."""
    notes = (re.match(r"(Left out|Written as .*?), because (.*?): ", note) for note in made.notes)
    return [(note[2], note[1] != "Left out") for note in notes if note]


def test_calls_that_no_step_can_make_are_left_out_or_fail_as_they_did(record):
    made = record(
        BY_HAND
        + r"""
        db = connect()
        pq = db.pgconn
        by_hand(db, b"F" + struct.pack("!i", 2026) + bytes(6))  # pg_backend_pid
        db.execute("PREPARE theirs AS SELECT 1")
        pq.exec_prepared(b"theirs", None)
        pq.describe_prepared(b"theirs")
        pq.describe_prepared(b"missing")
        pq.prepare(b"closed", b"SELECT 1")
        pq.close_prepared(b"closed")
        pq.exec_prepared(b"closed", None)
        pq.exec_(b"SELECT '\xff'")
        pq.exec_(b"\\restrict key")
        pq.exec_params(b"SELECT $1::int, $2::int", [b"1"])
        pq.exec_(b"SELECT 1/0; COPY orders FROM stdin")
        db.execute("CREATE TEMP TABLE mine (n int); CREATE TYPE gone AS ENUM ('a')")
        pq.exec_params(b"INSERT INTO mine VALUES ($1)", [bytes(4)], [0], [1])
        oid = db.execute("SELECT 'gone'::regtype::oid").fetchone()[0]
        pq.exec_params(b"SELECT $1", [b"a"], [oid], [1])
        pq.exec_params(b"SELECT $1", [b"a"], [oid], [0])
        db.execute("DROP TYPE gone; DELETE FROM orders")
        """
    )
    assert obstacles(made) == [
        ("it is not SQL", False),
        ("it binds a statement that this protocol did not prepare", False),
        ("it is not SQL", True),
        ("it binds a statement that this protocol did not prepare", True),
        ("it holds bytes that are not text", True),
        ("it holds a psql command, which Postgres doesn't read", True),
        ("the client's use of the protocol was at fault", True),
        ("its call failed before the COPY", True),
        ("it holds a binary value whose type is not known", False),
        ("it holds a binary value that is not valid, or whose type is gone", False),
        ("it holds a value whose type is gone", False),
    ]
    assert (made.changes, made.difference) == ({"public.orders": {"delete": 9}}, "")


def test_a_portal_is_written_once_and_ends_as_its_last_rows_did(record):
    made = record(
        BY_HAND
        + r"""
        db = connect()
        def in_two_parts(sql):
            by_hand(db, b"P\0" + sql + bytes(3), BIND, execute(b"", 1), execute(b"", 0), b"S")
        in_two_parts(b"DELETE FROM orders WHERE id < 4 RETURNING id")
        in_two_parts(b"SELECT 1 / (3 - n) FROM generate_series(1, 5) n")
        by_hand(db, b"P\0SELEC" + bytes(3), b"DS\0", b"S")
        db.execute("BEGIN; DECLARE each CURSOR FOR SELECT id FROM orders FOR UPDATE")
        by_hand(db, execute(b"each", 2), b"S")
        db.execute("DELETE FROM orders WHERE CURRENT OF each; COMMIT")
        """
    )
    assert [step["agent"] for step in made.written[:3]] == [
        "DELETE FROM orders WHERE id < 4 RETURNING id;",
        "SELECT 1 / (3 - n) FROM generate_series(1, 5) n;",
        "SELEC;",
    ]
    assert made.written[4] == {"agent": "FETCH 2 FROM each;"}
    assert (made.changes, made.difference, made.notes) == ({"public.orders": {"delete": 4}}, "", [])


def test_a_copy_that_no_step_can_hold_is_named(record):
    made = record(
        BY_HAND
        + r"""
        db = connect()
        pq = db.pgconn
        def copy(sql, *parts, extended=False):
            pq.exec_params(sql, None) if extended else pq.exec_(sql)
            for data in parts:
                pq.put_copy_data(data)
                pq.put_copy_end()
                pq.get_result()
                if data is not parts[-1]:
                    pq.get_result()
            list(iter(pq.get_result, None))
        def binary(*values):
            fields = b"".join(len(value).to_bytes(4) + value for value in values)
            return b"PGCOPY\n\xff\r\n" + bytes(9) + len(values).to_bytes(2) + fields + b"\xff\xff"
        pq.nonblocking = 0
        copy(b"COPY kept FROM stdin BINARY", binary(b"g", b"h"))
        copy(b"COPY kept FROM stdin", b"a\n", extended=True)
        db.execute("BEGIN")
        copy(b"COPY kept FROM stdin BINARY", binary(b"b"), extended=True)
        copy(b"COPY kept FROM stdin; COPY kept FROM stdin", b"c\n", b"d\n")
        copy(b"COPY kept FROM stdin; SELECT 1", b"e\n")
        copy(b"COPY kept FROM stdin;\nSELECT 2", b"e\n")
        copy(b"COPY kept FROM stdin (ENCODING 'LATIN1')", b"\xfc\n")
        copy(b"COPY kept FROM stdin CSV", b'"f\n\\.\n"\n')
        db.execute("ROLLBACK")
        copy(b"COPY kept FROM stdin", b"\xfc\n")
        # It fails before it reads the Sync that it would have passed over, so both are answered.
        for following in ([b"Q\xff\0"], [b"P\0DELETE FROM shut" + bytes(3), BIND, execute(b"", 0), b"S"]):
            by_hand(db, b"P\0COPY shut FROM stdin" + bytes(3), BIND, execute(b"", 0), b"S", b"c", b"S", readies=2)
            by_hand(db, *following)
        """,
        """
        CREATE TABLE kept (line text); CREATE TABLE shut (line text); INSERT INTO shut VALUES ('');
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
        CREATE TRIGGER refuse BEFORE INSERT ON shut EXECUTE FUNCTION refuse();
        """,
    )
    assert made.written[1] == {"agent": "COPY kept FROM stdin;\na\n\\."}
    assert obstacles(made) == [
        ("its rows don't fit the table", True),
        ("the types of its binary data are not known", False),
        ("one call holds several COPY statements", False),
        ("a step can't hold it (there is more after COPY … FROM stdin on its line)", False),
        ("its call goes on after the COPY", False),
        ("its data has an encoding of its own", False),
        ("a line of its data would be read as the end of the data", False),
        ("it holds bytes that are not text", True),
        ("it holds bytes that are not text", True),
    ]
    assert (made.changes, made.difference) == (
        {"public.kept": {"insert": 1}, "public.shut": {"delete": 1}},
        "",
    )
    assert not [note for note in made.notes if note.startswith("Step")]


def test_a_replication_connection_is_left_out_and_a_change_to_the_schema_is_compared(record):
    made = record("""
        connect(replication="database").execute("CREATE TABLE unseen ()")
        connect(dbname="postgres").close()
        db = connect()
        db.pgconn.exec_(b"SELECT pg_terminate_backend(pg_backend_pid())")
        connect().execute("DELETE FROM orders")
    """)
    assert made.notes == [
        "Left out: all that was sent over a replication connection, which a scenario doesn't have."
    ]
    assert made.changes == {"public.orders": {"delete": 9}}
    assert made.difference == (
        "only one of the two made this change to the schema: relation public.unseen added"
    )
