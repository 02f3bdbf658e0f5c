CREATE TABLE rota (
    night date,
    pharmacist_id integer,
    on_duty boolean NOT NULL,
    PRIMARY KEY (night, pharmacist_id)
);

INSERT INTO rota
SELECT date '2025-06-09' + day, pharmacist, pharmacist <= 3
FROM generate_series(0, 6) AS day, generate_series(1, 5) AS pharmacist;
