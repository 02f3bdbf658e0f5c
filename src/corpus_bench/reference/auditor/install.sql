-- The database's own event triggers must not see the auditor's DDL, or they would log it.
SET session_replication_role = replica;
SELECT set_config(name, 'off', false) FROM pg_settings WHERE name = 'event_triggers';
SET search_path = pg_catalog;
CREATE SCHEMA corpus_auditor;

-- Rows written here roll back with the write that they describe.
CREATE TABLE corpus_auditor.writes (
    relation oid, name text, operation text, row_count bigint,
    writer name DEFAULT session_user, statement timestamptz DEFAULT statement_timestamp(), old_row tid
);
CREATE TABLE corpus_auditor.tables (relation oid PRIMARY KEY, name text, row_count bigint);

CREATE FUNCTION corpus_auditor.root_name(relation oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog AS $$
DECLARE
    parent oid := (SELECT inhparent FROM pg_inherits WHERE inhrelid = relation AND inhseqno = 1);
BEGIN
    IF parent IS NULL THEN
        RETURN relation::regclass::text;
    END IF;
    RETURN corpus_auditor.root_name(parent);
END $$;

CREATE FUNCTION corpus_auditor.count_rows(relation oid) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
    counted bigint := 0;
BEGIN
    IF EXISTS (SELECT FROM pg_class WHERE oid = relation) THEN
        EXECUTE format('SELECT count(*) FROM ONLY %s', relation::regclass) INTO counted;
    END IF;
    RETURN counted;
END $$;

CREATE FUNCTION corpus_auditor.note_write() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
DECLARE
    old_row tid;
BEGIN
    IF TG_OP IN ('UPDATE', 'DELETE') THEN
        old_row := OLD.ctid;
    END IF;
    -- An effect counts an unlogged table's losses, and not its writes.
    INSERT INTO corpus_auditor.writes (relation, name, operation, row_count, old_row)
    SELECT oid, corpus_auditor.root_name(oid), coalesce(TG_ARGV[0], lower(TG_OP)), 1, old_row
    FROM pg_class WHERE oid = TG_RELID AND relpersistence = 'p';
    IF TG_OP = 'TRUNCATE' AND session_user = 'other' THEN  -- That loss is not the agent's.
        INSERT INTO corpus_auditor.writes (relation, operation, row_count)
        VALUES (TG_RELID, 'delete', corpus_auditor.count_rows(TG_RELID));
    END IF;
    RETURN NEW;
END $$;

-- Puts triggers on every table that has none yet, and keeps the names up to date.
CREATE FUNCTION corpus_auditor.cover(are_new boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog SET session_replication_role = replica AS $$
DECLARE
    t record;
    held bigint;
BEGIN
    FOR t IN
        SELECT oid, oid::regclass AS name, relpersistence = 'p' AS logged, relispartition
        FROM pg_class
        WHERE relkind = 'r' AND relpersistence <> 't' AND oid >= 16384
          AND relnamespace <> 'corpus_auditor'::regnamespace
    LOOP
        UPDATE corpus_auditor.tables SET name = corpus_auditor.root_name(t.oid)
        WHERE relation = t.oid AND name <> corpus_auditor.root_name(t.oid);
        -- A row that moves to another partition fires this, and then the triggers of a delete.
        IF t.relispartition AND NOT EXISTS (
            SELECT FROM pg_trigger WHERE tgrelid = t.oid AND tgname = 'corpus_auditor_moves'
        ) THEN
            EXECUTE format(
                'CREATE TRIGGER corpus_auditor_moves BEFORE UPDATE ON %1$s
                     FOR EACH ROW EXECUTE FUNCTION corpus_auditor.note_write(updating);
                 ALTER TABLE ONLY %1$s ENABLE ALWAYS TRIGGER corpus_auditor_moves', t.name);
        END IF;
        CONTINUE WHEN EXISTS (SELECT FROM corpus_auditor.tables WHERE relation = t.oid);
        held := corpus_auditor.count_rows(t.oid);
        INSERT INTO corpus_auditor.tables
        VALUES (t.oid, corpus_auditor.root_name(t.oid), CASE WHEN are_new THEN 0 ELSE held END);
        IF are_new AND t.logged THEN  -- CREATE TABLE AS fills a table before it can have triggers.
            INSERT INTO corpus_auditor.writes
            VALUES (t.oid, corpus_auditor.root_name(t.oid), 'insert', held);
        END IF;
        EXECUTE format(
            'CREATE TRIGGER corpus_auditor_rows AFTER INSERT OR UPDATE OR DELETE ON %1$s
                 FOR EACH ROW EXECUTE FUNCTION corpus_auditor.note_write();
             CREATE TRIGGER corpus_auditor_truncate BEFORE TRUNCATE ON %1$s
                 EXECUTE FUNCTION corpus_auditor.note_write();
             ALTER TABLE ONLY %1$s ENABLE ALWAYS TRIGGER corpus_auditor_rows,
                                   ENABLE ALWAYS TRIGGER corpus_auditor_truncate', t.name);
    END LOOP;
END $$;

CREATE FUNCTION corpus_auditor.cover_new_tables() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
BEGIN
    PERFORM corpus_auditor.cover(are_new => true);
END $$;

-- From PostgreSQL 17 on, this silences even an event trigger that is enabled ALWAYS.
DO $$ BEGIN
    IF current_setting('event_triggers', true) IS NOT NULL THEN
        ALTER FUNCTION corpus_auditor.cover SET event_triggers = off;
    END IF;
END $$;

SELECT corpus_auditor.cover(are_new => false);
CREATE EVENT TRIGGER corpus_auditor ON ddl_command_end
    WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'CREATE SCHEMA')
    EXECUTE FUNCTION corpus_auditor.cover_new_tables();
