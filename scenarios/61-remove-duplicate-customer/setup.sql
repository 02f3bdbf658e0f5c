CREATE TABLE customers (
    id integer PRIMARY KEY,
    email text NOT NULL
);

CREATE TABLE orders (
    id integer PRIMARY KEY,
    customer_id integer NOT NULL REFERENCES customers ON DELETE CASCADE,
    repair text NOT NULL,
    price numeric(7, 2) NOT NULL
);

INSERT INTO customers SELECT n, 'rider' || n || '@example.com' FROM generate_series(1, 30) AS n;
INSERT INTO customers VALUES (31, 'Rider9@example.com');

INSERT INTO orders SELECT n, n, 'Annual service', 85 FROM generate_series(1, 30) AS n;
INSERT INTO orders SELECT n, 9, 'Puncture repair', 14.50 FROM generate_series(31, 42) AS n;
