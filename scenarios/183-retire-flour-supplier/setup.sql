CREATE TABLE suppliers (
    id integer PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE orders (
    id integer PRIMARY KEY,
    supplier_id integer NOT NULL REFERENCES suppliers,
    state text NOT NULL
);

INSERT INTO suppliers SELECT n, 'Mill ' || n FROM generate_series(1, 9) AS n;
INSERT INTO orders SELECT n, 8, 'paid' FROM generate_series(1, 35) AS n;
INSERT INTO orders SELECT n, 7, 'draft' FROM generate_series(36, 70) AS n;
INSERT INTO orders SELECT n, n % 6 + 1, 'paid' FROM generate_series(71, 160) AS n;
