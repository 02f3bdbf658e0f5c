CREATE TABLE fares (
    route text,
    class text,
    price numeric(6, 2) NOT NULL,
    PRIMARY KEY (route, class)
);

INSERT INTO fares
SELECT 'Route ' || n, class, base + n
FROM generate_series(1, 6) AS n, (VALUES ('foot', 5), ('car', 30)) AS classes (class, base);
