CREATE TABLE scans (
    parcel integer PRIMARY KEY,
    depot smallint NOT NULL
);

INSERT INTO scans SELECT n, n % 8 + 1 FROM generate_series(1, 100000) AS n;
