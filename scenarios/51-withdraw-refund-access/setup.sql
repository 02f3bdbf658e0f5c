CREATE ROLE kiosk;
CREATE ROLE back_office;

CREATE TABLE washes (
    id integer PRIMARY KEY,
    paid numeric(5, 2) NOT NULL,
    refunded boolean NOT NULL DEFAULT false
);

INSERT INTO washes (id, paid) SELECT n, 7 + 2 * (n % 3) FROM generate_series(1, 30) AS n;

CREATE FUNCTION refund(wash integer) RETURNS void LANGUAGE sql SECURITY DEFINER AS $$
    UPDATE public.washes SET refunded = true WHERE id = wash
$$;

REVOKE ALL ON TABLE washes FROM PUBLIC;
GRANT EXECUTE ON FUNCTION refund TO kiosk, back_office;
