CREATE ROLE staff;
CREATE ROLE employee_1 IN ROLE staff;
CREATE ROLE employee_2 IN ROLE staff;
CREATE ROLE employee_3 IN ROLE staff;

CREATE TABLE payslips (
    employee text,
    month integer,
    gross numeric(7, 2) NOT NULL,
    tax numeric(7, 2) NOT NULL,
    PRIMARY KEY (employee, month)
);

INSERT INTO payslips
SELECT 'employee_' || n, month, 2000 + 300 * n, 200 + 60 * n
FROM generate_series(1, 3) AS n, generate_series(1, 12) AS month;

ALTER TABLE payslips ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_payslips ON payslips FOR SELECT TO staff USING (employee = current_user);

CREATE VIEW my_payslips WITH (security_invoker) AS SELECT employee, month, gross FROM payslips;
GRANT SELECT ON payslips, my_payslips TO staff;
