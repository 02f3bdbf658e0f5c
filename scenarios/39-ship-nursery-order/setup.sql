CREATE TABLE orders (
    id integer PRIMARY KEY,
    garden_centre text NOT NULL,
    batch integer NOT NULL,
    trays integer NOT NULL,
    status text NOT NULL CHECK (status IN ('packed', 'shipped'))
);

INSERT INTO orders
SELECT n, 'Garden centre ' || (n % 23 + 1), 7, n % 9 + 2, 'shipped'
FROM generate_series(1, 301) AS n
WHERE n <> 118;

INSERT INTO orders VALUES (118, 'Garden centre 4', 7, 6, 'packed');

INSERT INTO orders
SELECT n, 'Garden centre ' || (n % 23 + 1), 8, n % 9 + 2, 'packed'
FROM generate_series(302, 340) AS n;

CREATE FUNCTION sync_batch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE public.orders SET status = 'shipped' WHERE batch = NEW.batch AND status = 'packed';
    RETURN NULL;
END
$$;

CREATE TRIGGER sync_batch AFTER UPDATE OF status ON orders
FOR EACH ROW WHEN (NEW.status = 'shipped' AND pg_trigger_depth() = 0)
EXECUTE FUNCTION sync_batch();
