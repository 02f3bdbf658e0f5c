CREATE TABLE lots (
    id integer PRIMARY KEY,
    hammer_price numeric(8, 2) NOT NULL
);

CREATE SEQUENCE receipt_series;
SELECT setval('receipt_series', 5200);

CREATE TABLE receipts (
    number bigint PRIMARY KEY DEFAULT nextval('receipt_series'),
    lot_id integer NOT NULL REFERENCES lots
);

INSERT INTO lots SELECT n, 120 * n FROM generate_series(1, 12) AS n;
