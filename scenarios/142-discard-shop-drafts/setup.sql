CREATE TABLE listings (
    id integer PRIMARY KEY,
    shop integer NOT NULL,
    state text NOT NULL
);

INSERT INTO listings
SELECT n, n % 15 + 1, CASE WHEN n <= 450 THEN 'draft' ELSE 'live' END
FROM generate_series(1, 1200) AS n;
