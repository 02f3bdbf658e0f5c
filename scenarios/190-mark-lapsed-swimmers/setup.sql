CREATE TABLE members (
    id integer PRIMARY KEY,
    last_swim date NOT NULL,
    status text NOT NULL CONSTRAINT known_status CHECK (status IN ('active', 'left'))
);

INSERT INTO members
SELECT n, date '2024-01-01' + 2 * (n - 71), 'active' FROM generate_series(1, 260) AS n;
