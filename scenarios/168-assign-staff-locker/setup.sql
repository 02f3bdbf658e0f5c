CREATE TABLE employees (id integer PRIMARY KEY);

CREATE TABLE lockers (
    id integer PRIMARY KEY,
    employee_id integer REFERENCES employees
);

INSERT INTO employees SELECT generate_series(1, 50);
INSERT INTO lockers SELECT n, CASE WHEN n <= 10 THEN n END FROM generate_series(1, 60) AS n;
