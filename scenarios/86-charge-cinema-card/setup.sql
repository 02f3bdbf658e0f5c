CREATE TABLE gift_cards (
    id integer PRIMARY KEY,
    balance numeric(7, 2) NOT NULL
);

CREATE TABLE card_entries (
    receipt text PRIMARY KEY,
    card_id integer NOT NULL REFERENCES gift_cards,
    amount numeric(7, 2) NOT NULL
);

INSERT INTO gift_cards SELECT n, 100 FROM generate_series(1, 20) AS n;
INSERT INTO card_entries SELECT 'ISSUE-' || id, id, balance FROM gift_cards;
