CREATE TABLE stays (
    dog_id integer NOT NULL,
    run integer,
    arrives date,
    leaves date NOT NULL,
    PRIMARY KEY (run, arrives)
);

INSERT INTO stays
SELECT n, n % 6 + 1, date '2025-06-01' + 2 * n, date '2025-06-08' + 2 * n
FROM generate_series(1, 20) AS n;
