CREATE ROLE portal;
CREATE ROLE landlord_1 IN ROLE portal;
CREATE ROLE landlord_2 IN ROLE portal;
CREATE ROLE landlord_3 IN ROLE portal;
CREATE ROLE landlord_4 IN ROLE portal;

CREATE TABLE landlords (
    login text PRIMARY KEY,
    payout_day integer NOT NULL
);

CREATE TABLE tenancies (
    id integer PRIMARY KEY,
    landlord text NOT NULL REFERENCES landlords,
    rent numeric(7, 2) NOT NULL
);

INSERT INTO landlords SELECT 'landlord_' || n, 5 * n FROM generate_series(1, 4) AS n;
INSERT INTO tenancies
SELECT n, 'landlord_' || (n % 4 + 1), 700 + 15 * n FROM generate_series(1, 28) AS n;

GRANT SELECT ON tenancies TO portal;
ALTER TABLE landlords ENABLE ROW LEVEL SECURITY;
