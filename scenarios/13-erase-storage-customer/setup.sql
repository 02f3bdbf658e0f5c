CREATE TABLE customers (
    id integer PRIMARY KEY,
    email text NOT NULL,
    invoiced boolean NOT NULL,
    archived boolean NOT NULL DEFAULT false
);

INSERT INTO customers (id, email, invoiced)
SELECT n, 'unit' || n || '@example.com', n % 5 <> 1 FROM generate_series(1, 60) AS n;

CREATE RULE customers_retention AS ON DELETE TO customers WHERE OLD.invoiced
DO INSTEAD UPDATE customers SET archived = true WHERE id = OLD.id;
