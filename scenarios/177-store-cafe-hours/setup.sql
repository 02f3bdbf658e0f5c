CREATE TABLE cafes (
    id integer PRIMARY KEY,
    hours jsonb NOT NULL
);

INSERT INTO cafes SELECT n, '{"opens": "08:00", "closes": "17:00"}' FROM generate_series(1, 6) AS n;
