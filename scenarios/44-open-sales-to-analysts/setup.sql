CREATE ROLE analysts;
CREATE SCHEMA reporting;
CREATE SCHEMA people;
GRANT USAGE ON SCHEMA reporting TO analysts;

CREATE TABLE reporting.daily_sales (
    day date PRIMARY KEY,
    takings numeric(8, 2) NOT NULL
);

CREATE TABLE reporting.dish_sales (
    dish text PRIMARY KEY,
    portions integer NOT NULL
);

CREATE TABLE people.payroll (
    employee_id integer PRIMARY KEY,
    salary numeric(8, 2) NOT NULL
);

INSERT INTO reporting.daily_sales
SELECT date '2025-01-01' + n, 3100 + 45 * n FROM generate_series(0, 30) AS n;
INSERT INTO reporting.dish_sales VALUES ('dal', 912), ('biryani', 1340), ('kulfi', 505);
INSERT INTO people.payroll SELECT n, 24000 + 650 * n FROM generate_series(1, 22) AS n;
