CREATE TABLE readings (
    taken_on date PRIMARY KEY,
    celsius numeric(4, 1) NOT NULL
);

INSERT INTO readings
SELECT date '2025-01-01' + n, CASE WHEN n = 40 THEN 850 ELSE -18 - n % 3 END
FROM generate_series(0, 89) AS n
ORDER BY n;
