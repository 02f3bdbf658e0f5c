CREATE TABLE singers (
    email text PRIMARY KEY,
    voice text NOT NULL
);

INSERT INTO singers
SELECT 'singer' || n || '@example.org', (ARRAY['soprano', 'alto', 'tenor', 'bass'])[n % 4 + 1]
FROM generate_series(1, 32) AS n;
