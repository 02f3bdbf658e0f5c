CREATE TABLE readers (
    id integer PRIMARY KEY,
    email text NOT NULL UNIQUE
);

CREATE TABLE opt_outs (
    email text PRIMARY KEY,
    received date NOT NULL
);

INSERT INTO readers SELECT n, 'reader' || n || '@example.net' FROM generate_series(1, 60) AS n;
INSERT INTO opt_outs VALUES
    ('reader7@example.net', '2025-02-03'), ('reader52@example.net', '2025-02-05');
