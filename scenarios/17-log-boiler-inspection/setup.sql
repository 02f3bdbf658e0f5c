CREATE TABLE inspections (
    certificate text PRIMARY KEY,
    flat integer NOT NULL,
    inspected date NOT NULL
);

INSERT INTO inspections
SELECT 'GS-' || (400 + n), n, date '2025-02-01' + n FROM generate_series(1, 15) AS n;
