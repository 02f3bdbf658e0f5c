CREATE TABLE entrants (
    bib integer PRIMARY KEY,
    licence text NOT NULL,
    club text NOT NULL
);

INSERT INTO entrants SELECT n, 'L-' || (7000 + n), 'Unattached' FROM generate_series(1, 120) AS n;
