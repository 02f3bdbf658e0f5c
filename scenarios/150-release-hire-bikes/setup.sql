CREATE TABLE bikes (
    id integer PRIMARY KEY,
    place text NOT NULL,
    recalled boolean NOT NULL
);

INSERT INTO bikes
SELECT n, CASE WHEN n <= 7 THEN 'workshop' WHEN n <= 10 THEN 'store' ELSE 'dock' END,
    n BETWEEN 8 AND 10
FROM generate_series(1, 80) AS n;

CREATE FUNCTION hold_recalled() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN NOT NEW.recalled THEN NEW END;
END
$$;

CREATE TRIGGER hold_recalled BEFORE UPDATE OF place ON bikes
FOR EACH ROW EXECUTE FUNCTION hold_recalled();
