CREATE TABLE orders (
    id integer PRIMARY KEY,
    customer_id integer NOT NULL,
    delivered date,
    refunded boolean NOT NULL DEFAULT false
);

INSERT INTO orders (id, customer_id, delivered)
SELECT n, n % 8 + 1, date '2025-04-02' + n FROM generate_series(1, 40) AS n;
INSERT INTO orders (id, customer_id) VALUES (41, 6);
