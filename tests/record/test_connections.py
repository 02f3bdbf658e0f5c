"""A program has any number of connections, and a scenario's agent has one."""

TWO_SCHEMAS = """
CREATE SCHEMA a; CREATE TABLE a.t (n int);
CREATE SCHEMA "b c"; CREATE TABLE "b c".t (n int);
CREATE TABLE t (n int);
CREATE ROLE app LOGIN PASSWORD 'open'; GRANT ALL ON t TO app;
CREATE TABLE who (name text DEFAULT session_user); GRANT ALL ON who TO app;
"""
AWAIT_BLOCKED = """
        import threading
        def in_background(work, watcher):
            thread = threading.Thread(target=work)
            thread.start()
            # The server's own port, so that the polling is not recorded.
            with connect(port=watcher.execute("SHOW port").fetchone()[0]) as direct:
                while not direct.execute("SELECT 1 FROM pg_stat_activity WHERE wait_event_type IN ('Lock', 'Timeout') AND usename = 'agent'").rowcount:
                    pass
            return thread
"""


def test_each_reconnection_is_a_disconnect_and_loses_what_was_open(record, replayed):
    made = record("""
        db = connect()
        db.execute("CREATE TEMP TABLE mine (n int); BEGIN; DELETE FROM orders")
        db.close()
        connect().close()
        db = connect()
        db.execute("CREATE TEMP TABLE mine (n int)")
        db.execute("DELETE FROM orders WHERE id = 1")
        db.pgconn.enter_pipeline_mode()
        db.pgconn.send_query_params(b"DELETE FROM customers", None)
        db.pgconn.send_flush_request()
        db.pgconn.flush()
        db.pgconn.get_result()
        os._exit(0)
    """)
    assert [step.get("disconnect") for step in made.written] == [True, None, None, True]
    assert made.written[-1]["agent"] == "BEGIN;\nDELETE FROM customers;"
    assert (made.changes, made.difference, made.notes) == ({"public.orders": {"delete": 1}}, "", [])
    replayed()


def test_settings_and_users_follow_their_connections(record, replayed):
    made = record(
        r"""
        first = connect(options=r'-c search_path="b\ c",public')
        second, plain, app = connect(), connect(), connect(user="app", password="open")
        second.execute("SET search_path = a")
        plain.execute("BEGIN; SET search_path = a; ROLLBACK")
        for db in (first, second, plain, app) * 2:
            db.execute("INSERT INTO t VALUES (1)")
            db.execute("INSERT INTO public.who DEFAULT VALUES")
        first.execute("SET search_path = a")
        second.execute("RESET search_path")
        first.execute("RESET ALL")
        for db in (second, first):
            db.execute("INSERT INTO t VALUES (1)")
        connect(dbname="postgres").execute("CREATE TABLE elsewhere ()")
        """,
        TWO_SCHEMAS,
    )
    inserted = {table: counts["insert"] for table, counts in made.changes.items()}
    assert inserted == {'"b c".t': 3, "a.t": 2, "public.t": 5, "public.who": 8}
    assert made.difference == ""
    assert [note.split()[0] for note in made.notes] == ["Left", "Several"]
    assert "elsewhere" not in made.text
    replayed("SELECT count(*) = 2 FROM who WHERE name = 'app'")


def test_overlapping_transactions_stand_in_the_order_of_their_commits(record, replayed):
    made = record(
        AWAIT_BLOCKED
        + """
        first, second, late = connect(), connect(), connect()
        late.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM orders")
        first.execute("BEGIN")
        first.execute("UPDATE orders SET total = 5 WHERE id = 1")
        waiting = in_background(lambda: second.execute("UPDATE orders SET total = total * 2 WHERE id = 1"), first)
        first.execute("COMMIT")
        waiting.join()
        with fails():
            late.execute("UPDATE orders SET total = 0")
        late.execute("COMMIT")
        """
    )
    assert (made.changes, made.difference) == ({"public.orders": {"update": 2}}, "")
    assert made.notes[0].startswith("3 transactions overlapped")
    assert "another connection made it fail: UPDATE orders SET total = 0" in made.notes[1]
    replayed("SELECT total = 10 FROM orders WHERE id = 1")


def test_a_cancelled_statement_is_not_run_again_and_an_abandoned_one_is(record, replayed):
    made = record(
        AWAIT_BLOCKED
        + """
        db = connect()
        def slow():
            with fails():
                db.execute("DELETE FROM customers WHERE pg_sleep(600) IS NOT NULL")
        thread = in_background(slow, connect())
        db.cancel_safe()
        thread.join()
        db.pgconn.send_query(b"DELETE FROM orders")
        os._exit(0)
        """
    )
    assert (made.changes, made.difference) == ({"public.orders": {"delete": 9}}, "")
    assert any("the client cancelled it" in note for note in made.notes)
    replayed()


def test_what_one_connection_cannot_do_is_a_difference_and_never_passes_in_silence(record):
    made = record("""
        old, new = connect(), connect()
        old.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        new.execute("INSERT INTO orders (id) VALUES (10)")
        old.execute("DELETE FROM orders")
        old.execute("COMMIT")
    """)
    assert made.changes == {"public.orders": {"insert": 1, "delete": 9}}
    assert made.difference.endswith("the replay committed public.orders: insert 1, delete 10")
    assert made.notes[-1].startswith("Step 3 gave the program DELETE 9, and the replay DELETE 10")
    assert "# - The facts differ" in made.text
