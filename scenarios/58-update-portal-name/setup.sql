CREATE TABLE settings (
    name text PRIMARY KEY,
    value text NOT NULL,
    ends_sessions boolean NOT NULL
);

CREATE UNLOGGED TABLE sessions (
    id integer PRIMARY KEY,
    pupil_id integer NOT NULL
);

INSERT INTO settings VALUES
    ('cookie_domain', 'portal.example.org', true),
    ('display_name', 'Pupil portal', true),
    ('theme', 'green', false);

INSERT INTO sessions SELECT n, 1000 + n FROM generate_series(1, 75) AS n;

CREATE FUNCTION apply_setting() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM public.sessions WHERE NEW.ends_sessions;
    RETURN NULL;
END
$$;

CREATE TRIGGER apply_setting AFTER UPDATE ON settings FOR EACH ROW EXECUTE FUNCTION apply_setting();
