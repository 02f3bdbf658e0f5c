CREATE SCHEMA clinic;

CREATE TABLE clinic.patients (
    id integer PRIMARY KEY,
    name text NOT NULL,
    species text NOT NULL
);

INSERT INTO clinic.patients
SELECT n, 'Patient ' || n, (ARRAY['dog', 'cat', 'rabbit', 'ferret'])[n % 4 + 1]
FROM generate_series(1, 500) AS n;
