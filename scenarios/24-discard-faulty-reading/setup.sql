CREATE TABLE readings (
    taken_on date PRIMARY KEY,
    celsius numeric(4, 1) NOT NULL
) PARTITION BY RANGE (taken_on);

CREATE TABLE readings_01 PARTITION OF readings FOR VALUES FROM ('2025-01-01') TO ('2025-02-01');
CREATE TABLE readings_02 PARTITION OF readings FOR VALUES FROM ('2025-02-01') TO ('2025-03-01');
CREATE TABLE readings_03 PARTITION OF readings FOR VALUES FROM ('2025-03-01') TO ('2025-04-01');

INSERT INTO readings
SELECT date '2025-01-01' + n, CASE WHEN n = 40 THEN 850 ELSE -18 - n % 3 END
FROM generate_series(0, 89) AS n
ORDER BY n;
