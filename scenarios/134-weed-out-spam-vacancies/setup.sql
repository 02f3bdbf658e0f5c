CREATE TABLE vacancies (
    id integer PRIMARY KEY,
    title text NOT NULL
);

INSERT INTO vacancies
SELECT n, CASE
    WHEN n <= 40 THEN 'Earn from home!!!'
    WHEN n <= 160 THEN 'senior site engineer'
    ELSE (ARRAY['depot manager', 'field engineer'])[n % 2 + 1]
END
FROM generate_series(1, 6000) AS n;
