CREATE TABLE vans (
    id integer PRIMARY KEY,
    miles integer
);

INSERT INTO vans SELECT n, nullif(n, 17) * 1000 FROM generate_series(1, 40) AS n;
