CREATE TABLE loans (
    id integer PRIMARY KEY,
    shelfmark text NOT NULL,
    due date NOT NULL,
    renewals integer NOT NULL DEFAULT 0
);

INSERT INTO loans (id, shelfmark, due)
SELECT n, '823.' || (900 + n), date '2025-03-01' + n % 14 FROM generate_series(1, 50) AS n;
