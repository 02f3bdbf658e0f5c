CREATE TABLE lots (
    id integer PRIMARY KEY,
    hammer_price numeric(8, 2) NOT NULL
);

CREATE TABLE receipt_series (last_value bigint PRIMARY KEY);
INSERT INTO receipt_series VALUES (5200);

CREATE FUNCTION next_receipt() RETURNS bigint LANGUAGE sql AS $$
    UPDATE public.receipt_series SET last_value = last_value + 1 RETURNING last_value
$$;

CREATE TABLE receipts (
    number bigint PRIMARY KEY DEFAULT next_receipt(),
    lot_id integer NOT NULL REFERENCES lots
);

INSERT INTO lots SELECT n, 120 * n FROM generate_series(1, 12) AS n;
