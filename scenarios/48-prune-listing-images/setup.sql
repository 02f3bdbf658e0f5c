CREATE TABLE photos (
    id integer PRIMARY KEY,
    path text NOT NULL
);

CREATE TABLE listings (
    id integer PRIMARY KEY,
    bedrooms integer NOT NULL,
    photo_id integer REFERENCES photos
);

INSERT INTO photos SELECT n, 'front/' || n || '.jpg' FROM generate_series(1, 34) AS n;
INSERT INTO listings SELECT n, n % 4 + 1, n FROM generate_series(1, 30) AS n;
INSERT INTO listings VALUES (31, 2, 30);
