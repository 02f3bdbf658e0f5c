CREATE TABLE customers (
    id integer PRIMARY KEY,
    box text NOT NULL,
    postcode text NOT NULL
);

CREATE TABLE delivery_slots (
    customer_id integer REFERENCES customers,
    week integer,
    district text NOT NULL,
    PRIMARY KEY (customer_id, week)
);

INSERT INTO customers
SELECT n, (ARRAY['small', 'family'])[n % 2 + 1], 'BS' || (n % 4 + 5) || ' 2QT'
FROM generate_series(1, 24) AS n;

INSERT INTO delivery_slots
SELECT id, week, split_part(postcode, ' ', 1) FROM customers, generate_series(14, 18) AS week;

CREATE FUNCTION sync_slots() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM public.delivery_slots
    WHERE customer_id = NEW.id AND district <> split_part(NEW.postcode, ' ', 1);
    RETURN NULL;
END
$$;

CREATE TRIGGER sync_slots AFTER UPDATE OF postcode ON customers
FOR EACH ROW EXECUTE FUNCTION sync_slots();
