CREATE TABLE members (
    email text PRIMARY KEY,
    joined date NOT NULL
);

INSERT INTO members
SELECT 'member' || n || '@example.com', date '2025-01-01' + n % 90
FROM generate_series(1, 220) AS n;

CREATE SCHEMA sandbox;
CREATE TABLE sandbox.members (LIKE members INCLUDING ALL);
INSERT INTO sandbox.members SELECT * FROM members;
