CREATE TABLE products (
    code integer PRIMARY KEY,
    name text NOT NULL,
    price numeric(6, 2) NOT NULL
);

INSERT INTO products
SELECT n, 'Teapot, pattern ' || n, 24 + n % 6 FROM generate_series(161, 200) AS n;
