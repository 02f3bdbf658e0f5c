CREATE TABLE permits (
    id integer PRIMARY KEY,
    street text NOT NULL,
    expires date NOT NULL
);

INSERT INTO permits
SELECT n, 'Street ' || (n % 11 + 1),
    CASE WHEN n % 5 = 0 THEN date '2023-09-30' ELSE '2025-09-30' END
FROM generate_series(1, 150) AS n;
