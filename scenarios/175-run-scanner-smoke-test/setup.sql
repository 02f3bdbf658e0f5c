CREATE TABLE scans (
    parcel integer PRIMARY KEY,
    depot smallint NOT NULL
);

INSERT INTO scans SELECT n, 0 FROM generate_series(1, 25) AS n;
