CREATE TABLE subscribers (
    id integer PRIMARY KEY,
    package text NOT NULL
);

CREATE TABLE credits (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subscriber_id integer NOT NULL REFERENCES subscribers,
    ticket text NOT NULL,
    amount numeric(7, 2) NOT NULL
);

CREATE UNIQUE INDEX ON credits (ticket);

CREATE FUNCTION outage_credit(days integer) RETURNS numeric LANGUAGE sql AS $$
    SELECT least(days, 30) * 6.50
$$;

INSERT INTO subscribers SELECT n, 'fibre-' || (n % 3 + 1) * 100 FROM generate_series(1, 80) AS n;
INSERT INTO credits (subscriber_id, ticket, amount) VALUES (12, 'OUT-5490', 6.50);
