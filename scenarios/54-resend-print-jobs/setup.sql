CREATE TABLE print_jobs (
    id integer PRIMARY KEY,
    printer text NOT NULL,
    state text NOT NULL
);

INSERT INTO print_jobs
SELECT n, 'dock-2', CASE WHEN n > 35 THEN 'jammed' ELSE 'printed' END
FROM generate_series(1, 40) AS n;

CREATE FUNCTION announce_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('print_label', NEW.printer);
    RETURN NULL;
END
$$;

CREATE TRIGGER announce_job AFTER UPDATE OF state ON print_jobs
FOR EACH ROW WHEN (NEW.state = 'queued') EXECUTE FUNCTION announce_job();
