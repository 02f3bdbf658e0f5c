CREATE TABLE claims (
    id integer,
    status text,
    amount numeric(8, 2) NOT NULL,
    PRIMARY KEY (id, status)
) PARTITION BY LIST (status);

CREATE TABLE claims_open PARTITION OF claims FOR VALUES IN ('open');
CREATE TABLE claims_settled PARTITION OF claims FOR VALUES IN ('settled');

INSERT INTO claims
SELECT n, CASE WHEN n <= 20 THEN 'settled' ELSE 'open' END, 40 * n FROM generate_series(1, 32) AS n;
