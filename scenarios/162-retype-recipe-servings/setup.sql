CREATE TABLE recipes (
    id integer PRIMARY KEY,
    name text NOT NULL,
    servings text NOT NULL
);

INSERT INTO recipes SELECT n, 'Recipe ' || n, n % 6 + 1 FROM generate_series(1, 640) AS n;
