CREATE TABLE webinars (
    id integer PRIMARY KEY,
    topic text NOT NULL,
    starts_utc timestamptz NOT NULL
);

INSERT INTO webinars VALUES
    (1, 'Getting started', '2025-05-13 15:00+00'),
    (2, 'Year-end reporting', '2025-05-19 01:00+00');
