CREATE SCHEMA clinic;

CREATE TABLE clinic.patients (
    id integer PRIMARY KEY,
    name text NOT NULL,
    species text NOT NULL
);
