CREATE TABLE tickets (
    id integer PRIMARY KEY,
    seat text NOT NULL,
    barcode text NOT NULL
);

INSERT INTO tickets SELECT n, 'Stalls ' || n, 'T' || (52000 + n) FROM generate_series(1, 120) AS n;
INSERT INTO tickets VALUES (121, 'Stalls 44', 'T52044');
