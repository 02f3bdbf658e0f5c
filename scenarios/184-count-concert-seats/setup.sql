CREATE TABLE holds (
    seat integer PRIMARY KEY,
    expires date NOT NULL
);

INSERT INTO holds
SELECT n, CASE WHEN n <= 18 THEN date '2025-06-17' ELSE '2025-06-20' END
FROM generate_series(1, 64) AS n;

CREATE FUNCTION free_seats(day date) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM public.holds WHERE expires < day) THEN
        DELETE FROM public.holds WHERE expires < day;
    END IF;
    RETURN 400 - (SELECT count(*) FROM public.holds);
END
$$;
