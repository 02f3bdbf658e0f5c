CREATE TABLE messages (
    id integer PRIMARY KEY,
    client text NOT NULL
);

INSERT INTO messages SELECT n, 'ZT-' || (n % 2 + 1) FROM generate_series(1, 12000) AS n;
INSERT INTO messages SELECT n, 'CC-' || (n % 9 + 20) FROM generate_series(12001, 21000) AS n;
INSERT INTO messages SELECT n, 'CC-' || (n % 5 + 30) FROM generate_series(21001, 21500) AS n;
