CREATE TABLE objects (
    id integer PRIMARY KEY,
    gallery integer NOT NULL
);

CREATE TABLE movements (
    number integer PRIMARY KEY,
    object_id integer NOT NULL REFERENCES objects,
    gallery integer NOT NULL
);

INSERT INTO objects SELECT n, n % 4 + 1 FROM generate_series(1, 90) AS n;
INSERT INTO movements SELECT 200 + id, id, gallery FROM objects WHERE id <= 31;
