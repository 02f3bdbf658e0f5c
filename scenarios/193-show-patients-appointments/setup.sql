CREATE ROLE portal;
CREATE ROLE patient_1 IN ROLE portal;
CREATE ROLE patient_2 IN ROLE portal;
CREATE ROLE patient_3 IN ROLE portal;

CREATE TABLE appointments (
    id integer PRIMARY KEY,
    patient text NOT NULL,
    treatment text NOT NULL
);

INSERT INTO appointments
SELECT n, 'patient_' || (n % 3 + 1), (ARRAY['check-up', 'filling'])[n % 2 + 1]
FROM generate_series(1, 90) AS n;

GRANT SELECT ON appointments TO portal;
ALTER TABLE appointments ENABLE ROW LEVEL SECURITY;
