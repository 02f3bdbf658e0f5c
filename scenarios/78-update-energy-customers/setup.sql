CREATE TABLE customers (
    id integer PRIMARY KEY,
    meter_serial text NOT NULL,
    tariff text NOT NULL
);

INSERT INTO customers
SELECT n, 'em-' || (40000 + n), (ARRAY['standard', 'fixed'])[n % 2 + 1]
FROM generate_series(1, 200) AS n;
