CREATE TABLE orders (
    id integer PRIMARY KEY,
    container text NOT NULL,
    square_metres integer NOT NULL,
    status text NOT NULL
);

INSERT INTO orders
SELECT n, CASE WHEN n <= 301 THEN 'C-410' ELSE 'C-411' END, n % 7 + 2, 'cleared'
FROM generate_series(1, 330) AS n
WHERE n <> 205;

INSERT INTO orders VALUES (205, 'C-412', 1400, 'cleared');
