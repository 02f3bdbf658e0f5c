CREATE TABLE accounts (
    id integer PRIMARY KEY,
    balance numeric(6, 2) NOT NULL
);

INSERT INTO accounts SELECT n, n % 20 - 9 + 0.50 FROM generate_series(301, 360) AS n;
