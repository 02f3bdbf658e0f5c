CREATE TABLE rates (
    currency text PRIMARY KEY,
    sell numeric(9, 4) NOT NULL
);

CREATE TABLE rates_next (LIKE rates INCLUDING ALL);

INSERT INTO rates VALUES ('EUR', 1.1420), ('JPY', 186.3000), ('USD', 1.2510);
INSERT INTO rates_next VALUES ('EUR', 1.1585), ('JPY', 189.1500), ('USD', 1.2375);

CREATE VIEW board AS SELECT currency, sell FROM rates;
