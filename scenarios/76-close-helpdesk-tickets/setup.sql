CREATE TABLE tickets (
    id integer PRIMARY KEY,
    problem text NOT NULL,
    queue text NOT NULL,
    status text NOT NULL
);

INSERT INTO tickets
SELECT n, CASE WHEN n <= 5 THEN 'printer' ELSE 'password' END,
    CASE WHEN n <= 2 THEN 'first-line' ELSE 'facilities' END, 'open'
FROM generate_series(1, 25) AS n;

ALTER ROLE agent NOSUPERUSER;
GRANT SELECT, UPDATE ON tickets TO agent;

ALTER TABLE tickets ENABLE ROW LEVEL SECURITY;
CREATE POLICY read_tickets ON tickets FOR SELECT TO agent USING (true);
CREATE POLICY work_tickets ON tickets FOR UPDATE TO agent USING (queue = 'first-line');
