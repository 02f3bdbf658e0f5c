CREATE TABLE parcels (
    id integer PRIMARY KEY,
    tracking varchar(12)
);

CREATE TABLE carrier_manifest (
    parcel_id integer PRIMARY KEY REFERENCES parcels,
    reference text NOT NULL
);

INSERT INTO parcels SELECT n FROM generate_series(1, 20) AS n;
INSERT INTO carrier_manifest SELECT n, 'JD0146034' || (100 + n) FROM generate_series(1, 8) AS n;
