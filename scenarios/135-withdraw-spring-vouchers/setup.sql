CREATE TABLE vouchers (
    code text PRIMARY KEY,
    paid numeric(6, 2) NOT NULL
);

INSERT INTO vouchers SELECT 'SPRING_' || n, 0 FROM generate_series(101, 124) AS n;
INSERT INTO vouchers SELECT 'LAGOONS-' || n, 45 FROM generate_series(101, 137) AS n;
INSERT INTO vouchers SELECT 'SAUNA-' || n, 30 FROM generate_series(101, 150) AS n;
