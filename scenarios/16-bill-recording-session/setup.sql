CREATE TABLE invoices (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    session_id integer NOT NULL,
    total numeric(8, 2) NOT NULL
);

INSERT INTO invoices (session_id, total)
SELECT n, 55 * (n % 6 + 1) FROM generate_series(1, 18) AS n;

CREATE FUNCTION raise_invoice(studio_session integer, hours integer) RETURNS invoices
LANGUAGE sql AS $$
    INSERT INTO invoices (session_id, total) VALUES (studio_session, hours * 55) RETURNING *
$$;
