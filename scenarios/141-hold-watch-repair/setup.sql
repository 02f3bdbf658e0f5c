CREATE TABLE repairs (
    id integer PRIMARY KEY,
    status text NOT NULL
);

CREATE TABLE texts (
    repair_id integer REFERENCES repairs,
    status text,
    PRIMARY KEY (repair_id, status)
);

INSERT INTO repairs SELECT n, 'on the bench' FROM generate_series(1, 60) AS n;

CREATE FUNCTION text_customer() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.texts VALUES (NEW.id, NEW.status);
    RETURN NULL;
END
$$;

CREATE TRIGGER text_customer AFTER UPDATE OF status ON repairs
FOR EACH ROW WHEN (NEW.status = 'ready') EXECUTE FUNCTION text_customer();
