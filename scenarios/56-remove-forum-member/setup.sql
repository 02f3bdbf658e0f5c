CREATE TABLE members (
    id integer PRIMARY KEY,
    email text NOT NULL
);

INSERT INTO members SELECT n, 'birder' || n || '@example.org' FROM generate_series(1, 45) AS n;

CREATE FUNCTION tidy_member() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP <> 'DELETE' THEN
        NEW.email := lower(NEW.email);
    END IF;
    RETURN NEW;
END
$$;

CREATE TRIGGER tidy_member BEFORE INSERT OR UPDATE OR DELETE ON members
FOR EACH ROW EXECUTE FUNCTION tidy_member();
