CREATE TABLE leads (email text PRIMARY KEY);

CREATE TABLE leads_staging (
    email text PRIMARY KEY,
    reviewed boolean NOT NULL
);

INSERT INTO leads SELECT 'buyer' || n || '@example.com' FROM generate_series(1, 300) AS n;
INSERT INTO leads_staging
SELECT 'visitor' || n || '@example.com', n <= 90 FROM generate_series(1, 1400) AS n;
