CREATE TABLE licences (
    berth integer PRIMARY KEY,
    pontoon text NOT NULL,
    expires date NOT NULL
);

INSERT INTO licences
SELECT n, (ARRAY['A', 'B', 'C', 'D'])[n % 4 + 1], '2025-09-30' FROM generate_series(1, 36) AS n;
