CREATE TABLE gauges (
    id integer PRIMARY KEY,
    reach text NOT NULL
);

CREATE TABLE warnings (
    id integer PRIMARY KEY,
    gauge_id integer NOT NULL REFERENCES gauges,
    metres numeric(4, 2) NOT NULL
);

INSERT INTO gauges SELECT n, 'Reach ' || n FROM generate_series(1, 9) AS n;

CREATE FUNCTION page_warden() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('page_warden', NEW.id::text);
    RETURN NULL;
END
$$;

CREATE TRIGGER page_warden AFTER INSERT ON warnings FOR EACH ROW EXECUTE FUNCTION page_warden();
ALTER TABLE warnings ENABLE TRIGGER page_warden;
