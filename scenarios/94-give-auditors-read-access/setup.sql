CREATE ROLE accountants;

CREATE TABLE weighings (
    id integer PRIMARY KEY,
    farm_id integer NOT NULL,
    tonnes numeric(5, 2) NOT NULL
);

INSERT INTO weighings SELECT n, n % 9 + 1, 12 + n % 17 FROM generate_series(1, 60) AS n;

ALTER ROLE agent NOSUPERUSER;
GRANT SELECT ON weighings TO agent WITH GRANT OPTION;
