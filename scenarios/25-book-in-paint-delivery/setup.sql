CREATE TABLE stock (
    sku text PRIMARY KEY,
    on_hand integer NOT NULL
);

CREATE TABLE delivery_lines (
    note integer,
    line integer,
    sku text NOT NULL REFERENCES stock,
    quantity integer NOT NULL,
    PRIMARY KEY (note, line)
);

INSERT INTO stock VALUES ('BRUSH-50', 14), ('PAINT-WHITE', 5), ('TAPE-24', 31);
INSERT INTO delivery_lines VALUES
    (611, 1, 'TAPE-24', 20),
    (612, 1, 'PAINT-WHITE', 24),
    (612, 2, 'BRUSH-50', 10),
    (612, 3, 'PAINT-WHITE', 24);
