CREATE TABLE addresses (
    id integer PRIMARY KEY,
    country text
);

INSERT INTO addresses
SELECT n, CASE WHEN n <= 700 THEN 'IE' END FROM generate_series(1, 30000) AS n;
