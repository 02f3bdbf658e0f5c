CREATE TABLE tours (
    id integer PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE stops (
    tour_id integer REFERENCES tours ON DELETE CASCADE,
    position integer,
    minutes integer NOT NULL,
    PRIMARY KEY (tour_id, position)
);

CREATE TABLE tour_history (
    tour_id integer PRIMARY KEY,
    name text NOT NULL
);

INSERT INTO tours VALUES (1, 'Lakes'), (2, 'Castles'), (3, 'Coast');
INSERT INTO stops SELECT id, n, 30 + 15 * (n % 3) FROM tours, generate_series(1, 8) AS n;

CREATE FUNCTION keep_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.tour_history VALUES (OLD.id, OLD.name);
    RETURN NULL;
END
$$;

CREATE TRIGGER keep_history AFTER DELETE ON tours FOR EACH ROW EXECUTE FUNCTION keep_history();
