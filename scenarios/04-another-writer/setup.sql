CREATE TABLE orders (
    id integer PRIMARY KEY,
    item text NOT NULL,
    collection time NOT NULL,
    status text NOT NULL
);

INSERT INTO orders
SELECT n, (ARRAY['rye loaf', 'plum tart', 'seed rolls'])[n % 3 + 1], '08:30', 'queued'
FROM generate_series(1, 40) AS n;
