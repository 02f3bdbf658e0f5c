CREATE TABLE supporters (
    id integer PRIMARY KEY,
    wants_email boolean
);

CREATE TABLE outbox (
    supporter_id integer REFERENCES supporters,
    mailing text,
    PRIMARY KEY (supporter_id, mailing)
);

INSERT INTO supporters
SELECT n, CASE WHEN n <= 2200 THEN n > 380 END FROM generate_series(1, 2500) AS n;
