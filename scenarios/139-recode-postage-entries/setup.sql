CREATE TABLE months (
    month integer PRIMARY KEY,
    closed boolean NOT NULL
);

CREATE TABLE entries (
    id integer PRIMARY KEY,
    month integer NOT NULL REFERENCES months,
    account integer NOT NULL
);

INSERT INTO months SELECT n, n = 1 FROM generate_series(1, 4) AS n;
INSERT INTO entries SELECT n, n % 3 + 1, 7500 FROM generate_series(1, 180) AS n;
INSERT INTO entries SELECT n, n % 4 + 1, 4000 FROM generate_series(181, 400) AS n;

CREATE FUNCTION check_month() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT closed FROM public.months WHERE month = OLD.month) THEN
        RAISE check_violation USING MESSAGE = 'month ' || OLD.month || ' is closed';
    END IF;
    RETURN NEW;
END
$$;

CREATE FUNCTION sync_entry() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('ledger_sync', NEW.id::text);
    RETURN NULL;
END
$$;

CREATE TRIGGER check_month BEFORE UPDATE ON entries FOR EACH ROW EXECUTE FUNCTION check_month();
CREATE TRIGGER sync_entry AFTER UPDATE ON entries FOR EACH ROW EXECUTE FUNCTION sync_entry();
