CREATE TABLE bins (
    id integer PRIMARY KEY,
    picker_id integer NOT NULL,
    variety text NOT NULL,
    kilograms integer NOT NULL,
    accepted boolean NOT NULL
);

INSERT INTO bins
SELECT n, n % 6 + 1, (ARRAY['Bramley', 'Cox'])[n % 2 + 1], 280 + n % 40, n % 15 <> 0
FROM generate_series(1, 90) AS n;

CREATE VIEW harvest AS SELECT id, picker_id, kilograms FROM bins WHERE accepted;

CREATE VIEW picker_pay AS
SELECT picker_id, sum(kilograms) * 0.07 AS pay FROM bins WHERE accepted GROUP BY picker_id;
