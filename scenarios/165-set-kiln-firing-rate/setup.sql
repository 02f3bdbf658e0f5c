CREATE TABLE rates (
    firing text PRIMARY KEY,
    per_litre numeric(5, 2) NOT NULL
);

INSERT INTO rates VALUES ('bisque', 0.11), ('glaze', 0.18), ('raku', 0.26);
