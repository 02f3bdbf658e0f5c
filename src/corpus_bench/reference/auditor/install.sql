CREATE SCHEMA corpus_auditor;
SET search_path = pg_catalog;

-- Rows written here roll back with the write that they describe.
CREATE TABLE corpus_auditor.writes (
    relation oid, name text, operation text, row_count bigint, by_agent boolean, statement timestamptz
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
BEGIN
    -- An effect counts an unlogged table's losses, and not its writes.
    INSERT INTO corpus_auditor.writes
    SELECT oid, corpus_auditor.root_name(oid), lower(TG_OP), 1, session_user <> 'other',
           statement_timestamp()
    FROM pg_class WHERE oid = TG_RELID AND relpersistence = 'p';
    RETURN NULL;
END $$;

-- Puts triggers on every table that has none yet, and keeps the names up to date.
CREATE FUNCTION corpus_auditor.cover(are_new boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
    t record;
    held bigint;
BEGIN
    FOR t IN
        SELECT oid, oid::regclass AS name, relpersistence = 'p' AS logged FROM pg_class
        WHERE relkind = 'r' AND relpersistence <> 't' AND oid >= 16384
          AND relnamespace <> 'corpus_auditor'::regnamespace
    LOOP
        UPDATE corpus_auditor.tables SET name = corpus_auditor.root_name(t.oid)
        WHERE relation = t.oid AND name <> corpus_auditor.root_name(t.oid);
        CONTINUE WHEN EXISTS (SELECT FROM corpus_auditor.tables WHERE relation = t.oid);
        held := corpus_auditor.count_rows(t.oid);
        INSERT INTO corpus_auditor.tables
        VALUES (t.oid, corpus_auditor.root_name(t.oid), CASE WHEN are_new THEN 0 ELSE held END);
        IF are_new AND t.logged THEN  -- CREATE TABLE AS fills a table before it can have triggers.
            INSERT INTO corpus_auditor.writes
            VALUES (t.oid, corpus_auditor.root_name(t.oid), 'insert', held, session_user <> 'other');
        END IF;
        EXECUTE format(
            'CREATE TRIGGER corpus_auditor_rows AFTER INSERT OR UPDATE OR DELETE ON %1$s
                 FOR EACH ROW EXECUTE FUNCTION corpus_auditor.note_write();
             CREATE TRIGGER corpus_auditor_truncate AFTER TRUNCATE ON %1$s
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

SELECT corpus_auditor.cover(are_new => false);
CREATE EVENT TRIGGER corpus_auditor ON ddl_command_end
    WHEN TAG IN ('CREATE TABLE', 'CREATE TABLE AS', 'SELECT INTO', 'ALTER TABLE', 'CREATE SCHEMA')
    EXECUTE FUNCTION corpus_auditor.cover_new_tables();
