CREATE TABLE accounts (
    id integer PRIMARY KEY,
    kind text NOT NULL,
    balance numeric(10, 2) NOT NULL CHECK (balance >= 0)
);

CREATE TABLE transfers (
    reference text PRIMARY KEY,
    from_account integer NOT NULL REFERENCES accounts,
    to_account integer NOT NULL REFERENCES accounts,
    amount numeric(10, 2) NOT NULL
);

INSERT INTO accounts VALUES (501, 'savings', 190), (502, 'current', 75), (503, 'savings', 2400);
INSERT INTO transfers VALUES ('TR-2087', 503, 501, 60), ('TR-2088', 503, 502, 25);
