CREATE TABLE unit_prices (
    product text PRIMARY KEY,
    price numeric(9, 2) NOT NULL
);

INSERT INTO unit_prices VALUES ('sms', 0.01), ('mms', 0.03), ('voice-minute', 0.02);
