CREATE TABLE orders (id int PRIMARY KEY, state text NOT NULL DEFAULT 'open');
CREATE TABLE lines (id int PRIMARY KEY, order_id int REFERENCES orders ON DELETE CASCADE);
INSERT INTO orders (id) VALUES (1), (2), (3);
INSERT INTO lines VALUES (1, 1), (2, 1), (3, 2);
