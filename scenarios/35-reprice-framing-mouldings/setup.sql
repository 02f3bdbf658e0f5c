CREATE TABLE mouldings (
    code text PRIMARY KEY,
    price_per_metre numeric(6, 2) NOT NULL
);

INSERT INTO mouldings SELECT 'F-' || n, 8 FROM generate_series(1, 25) AS n;
