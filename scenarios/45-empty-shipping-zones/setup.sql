CREATE TABLE zones (
    code text PRIMARY KEY,
    surcharge numeric(5, 2) NOT NULL
);

CREATE TABLE depots (
    id integer PRIMARY KEY,
    zone text NOT NULL REFERENCES zones ON DELETE RESTRICT,
    vans integer NOT NULL
);

INSERT INTO zones SELECT 'Z' || n, n * 1.25 FROM generate_series(1, 6) AS n;
INSERT INTO depots SELECT n, 'Z' || (n % 6 + 1), n % 8 + 3 FROM generate_series(1, 35) AS n;
