CREATE TABLE batches (
    id integer PRIMARY KEY,
    release text NOT NULL CHECK (release IN ('automatic', 'manual')),
    status text NOT NULL
);

CREATE TABLE bills (
    id integer PRIMARY KEY,
    batch_id integer NOT NULL REFERENCES batches,
    cubic_metres integer NOT NULL
);

INSERT INTO batches VALUES (18, 'automatic', 'approved'), (19, 'manual', 'draft');
INSERT INTO bills SELECT n, 18, 20 + n % 17 FROM generate_series(1, 30) AS n;
INSERT INTO bills SELECT n, 19, 20 + n % 17 FROM generate_series(31, 270) AS n;

CREATE FUNCTION release_batch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('mail_bill', id::text) FROM public.bills WHERE batch_id = NEW.id;
    RETURN NULL;
END
$$;

CREATE TRIGGER release_batch AFTER UPDATE OF status ON batches
FOR EACH ROW WHEN (NEW.status = 'approved' AND NEW.release = 'automatic')
EXECUTE FUNCTION release_batch();
