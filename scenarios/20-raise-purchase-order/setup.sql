CREATE TABLE ingredients (
    code text PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE purchase_orders (
    id integer PRIMARY KEY,
    supplier text NOT NULL
);

CREATE TABLE purchase_lines (
    order_id integer REFERENCES purchase_orders DEFERRABLE INITIALLY DEFERRED,
    ingredient text REFERENCES ingredients DEFERRABLE INITIALLY DEFERRED,
    kilograms integer NOT NULL,
    PRIMARY KEY (order_id, ingredient)
);

INSERT INTO ingredients VALUES
    ('M-10', 'Pale malt'), ('M-12', 'Munich malt'), ('H-03', 'Fuggle hops');
INSERT INTO purchase_orders VALUES (880, 'Eastern maltings');
INSERT INTO purchase_lines VALUES (880, 'M-10', 1000);
