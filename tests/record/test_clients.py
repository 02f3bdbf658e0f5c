"""Real ORMs, migration tools and drivers are recorded unchanged, and replay to the same facts."""

import subprocess
import sys

import pytest

from support import in_process, write

pytestmark = pytest.mark.system

NODE_PACKAGES = ("pg@8.16.3", "pg-cursor@2.15.3")


def test_sqlalchemy_with_its_pool_and_its_unit_of_work(record, replayed):
    made = record("""
        import decimal
        from sqlalchemy import create_engine, delete, exc, select
        from sqlalchemy.ext.automap import automap_base
        from sqlalchemy.orm import Session
        url = os.environ["DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:")
        engine = create_engine(url, pool_pre_ping=True)
        Base = automap_base()
        Base.prepare(autoload_with=engine)
        Customer, Order = Base.classes.customers, Base.classes.orders
        with Session(engine) as session, engine.connect() as reader:
            session.add_all([Customer(id=n, name=f"O'Neil {n}") for n in (4, 5, 6)])
            for order in session.scalars(select(Order).where(Order.id < 8)):
                order.total = decimal.Decimal("1.50")
            with contextlib.suppress(exc.IntegrityError), session.begin_nested():
                session.add(Order(id=9))
            session.commit()
            list(reader.execution_options(yield_per=2).execute(select(Order.id)))
            session.execute(delete(Customer).where(Customer.id == 1))
            session.commit()
    """)
    assert made.changes == {
        "public.customers": {"insert": 3, "delete": 1},
        "public.orders": {"update": 7, "delete": 3},
    }
    assert made.difference == ""
    assert not [note for note in made.notes if note.startswith(("Step", "Left", "Written"))]
    replayed("SELECT name = 'O''Neil 6' FROM customers WHERE id = 6")


def test_djangos_migrate_from_an_empty_database(record, replayed, tmp_path):
    write(
        tmp_path / "site_settings.py",
        """
        import os
        INSTALLED_APPS = [f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")]
        DATABASES = {
            "default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}
        }
        """,
    )
    where = ["--settings", "site_settings", "--pythonpath", str(tmp_path)]
    made = record([sys.executable, "-m", "django", "migrate", *where], schema=None)
    assert made.changes["public.django_content_type"] == {"insert": 5}
    assert made.changes["public.auth_permission"] == {"insert": 20}
    assert (made.difference, made.notes) == ("", [])
    replayed("SELECT bool_or(app = 'sessions') FROM django_migrations")


def test_node_postgres_with_a_pool_buffers_and_a_portal(record, replayed, tmp_path):
    install = ["npm", "install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run([*install, "--prefix", tmp_path, *NODE_PACKAGES], check=True)
    app = write(
        tmp_path / "app.mjs",
        """
        import pg from "pg";
        import Cursor from "pg-cursor";
        const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 3 });
        const text = "UPDATE orders SET total = $1 WHERE id = $2";
        await Promise.all([1, 2, 3, 4, 5, 6].map((id) => pool.query({ name: "pay", text, values: [1.5, id] })));
        await pool.query("UPDATE customers SET note = encode($1, 'hex'), name = $2 WHERE id = ANY($3)", [Buffer.from([0, 255]), null, [1, 3]]);
        const client = await pool.connect();
        await client.query("BEGIN; DELETE FROM customers");
        await client.query("SELEC $1", [1]).catch(() => {});
        await client.query("COMMIT");
        const cursor = client.query(new Cursor("DELETE FROM orders WHERE id > $1 RETURNING id", [6]));
        await cursor.read(1);
        await cursor.read(1);
        await cursor.close();
        client.release();
        await pool.end();
        """,
    )
    made = record(["node", str(app)])
    assert made.changes == {
        "public.customers": {"update": 2},
        "public.orders": {"update": 6, "delete": 3},
    }
    assert made.difference == ""
    assert not [note for note in made.notes if note.startswith(("Step", "Left", "Written"))]
    assert {"agent": "SELEC $1;", "params": [1]} in made.written
    replayed("SELECT count(*) = 2 FROM customers WHERE note = '00ff' AND name IS NULL")


def test_asyncpg_which_sends_everything_in_binary(record, replayed):
    made = record(
        """
        import asyncio, asyncpg, datetime
        async def main():
            settings = {"search_path": "app"}
            async with asyncpg.create_pool(min_size=2, max_size=2, server_settings=settings) as pool:
                await pool.executemany("INSERT INTO t VALUES ($1, $2, $3)", [
                    (1, ["sad"], datetime.timedelta(days=-1, hours=2)), (2, None, None),
                ])
                await pool.copy_records_to_table("t", records=[(3, None)], columns=["id", "wait"])
                await pool.fetchval("UPDATE t SET id = id + $1 RETURNING id", 10)
        asyncio.run(main())
        """,
        """
        CREATE SCHEMA app; CREATE TYPE app.mood AS ENUM ('sad');
        CREATE TABLE app.t (id bigint, moods app.mood[], wait interval);
        """,
    )
    assert (made.changes, made.difference) == ({"app.t": {"insert": 3, "update": 3}}, "")
    assert not [note for note in made.notes if note.startswith(("Step", "Left", "Written"))]
    replayed("SELECT moods = '{sad}' AND wait = '-22 hours' FROM app.t WHERE id = 11")


def test_a_program_on_a_preset_can_create_an_extension_that_must_be_fetched(tmp_path, postgres_bin):
    write(tmp_path / "db/20240101_notes.sql", "CREATE TABLE notes (owner uuid DEFAULT auth.uid());")
    sql = "CREATE EXTENSION vector; ALTER TABLE notes ADD v vector(2); INSERT INTO notes (v) VALUES ('[1,2]')"
    options = ["--schema", "db", "--preset", "supabase", "--extensions", "vector"]
    ran = in_process("record", "embed", *options, "--", postgres_bin / "psql", "-Xc", sql, cwd=tmp_path)  # fmt: skip
    assert "public.notes: insert 1.\nOne replay gave the same facts." in ran.out
