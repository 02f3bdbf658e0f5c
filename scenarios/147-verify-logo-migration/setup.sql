CREATE TABLE stalls (
    id integer PRIMARY KEY,
    trader text NOT NULL
);

INSERT INTO stalls SELECT n, 'Trader ' || n FROM generate_series(1, 45) AS n;
