CREATE TABLE donors (
    id integer PRIMARY KEY,
    monthly_gift numeric(6, 2) NOT NULL,
    email varchar(40)
);

INSERT INTO donors
SELECT n, 5 * (n % 4 + 1), NULL FROM generate_series(1, 80) AS n;
