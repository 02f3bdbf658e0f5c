CREATE TABLE plots (
    id integer PRIMARY KEY,
    rent numeric(6, 2) NOT NULL,
    prepaid numeric(6, 2) NOT NULL CHECK (prepaid >= 0)
);

INSERT INTO plots
SELECT n, 45, CASE WHEN n = 26 THEN 30 ELSE 90 END FROM generate_series(1, 40) AS n;

CREATE PROCEDURE charge_rents(batch_size integer DEFAULT 100) LANGUAGE plpgsql AS $$
DECLARE
    plot integer;
    done integer := 0;
BEGIN
    FOR plot IN SELECT id FROM plots ORDER BY id LOOP
        UPDATE plots SET prepaid = prepaid - rent WHERE id = plot;
        done := done + 1;
        IF done % batch_size = 0 THEN
            COMMIT;
        END IF;
    END LOOP;
END
$$;
