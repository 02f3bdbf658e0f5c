CREATE TABLE drivers (
    badge integer PRIMARY KEY,
    source text NOT NULL,
    status text NOT NULL
);

INSERT INTO drivers
SELECT n, (ARRAY['local', 'licensing'])[n % 2 + 1], 'active'
FROM generate_series(1, 70) AS n;

CREATE FUNCTION apply_source_policy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.source = 'licensing' THEN
        RETURN OLD;
    END IF;
    RETURN NEW;
END
$$;

CREATE TRIGGER apply_source_policy BEFORE UPDATE ON drivers
FOR EACH ROW EXECUTE FUNCTION apply_source_policy();
