CREATE TABLE page_views (
    id integer PRIMARY KEY,
    viewed date NOT NULL
);

INSERT INTO page_views SELECT n, date '2025-01-01' + n / 200 FROM generate_series(0, 3999) AS n;
INSERT INTO page_views SELECT n, date '2025-01-01' - n / 200 FROM generate_series(4000, 99999) AS n;
