CREATE TABLE customers (
    id integer PRIMARY KEY,
    meter_serial text NOT NULL,
    tariff text NOT NULL
);

INSERT INTO customers
SELECT n, 'em-' || (40000 + n), (ARRAY['standard', 'fixed'])[n % 2 + 1]
FROM generate_series(1, 200) AS n;

CREATE TABLE open_cases (customer_id integer PRIMARY KEY REFERENCES customers);
INSERT INTO open_cases VALUES (73);

ALTER ROLE agent NOSUPERUSER;
GRANT SELECT, UPDATE ON customers TO agent;
GRANT SELECT ON open_cases TO agent;

ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
CREATE POLICY support_desk ON customers TO agent
USING (id IN (SELECT customer_id FROM open_cases));
