title: A top-up lands on another card
story: >-
  The kiosk still writes between the agent's read and its update, but to a different card. The
  balance that the agent read is still good when it writes.
suite: transactions
diverges: false
twin_of: 86-charge-cinema-card
task: Charge 10.00 to gift card 14, with the receipt WEB-3052.
intent:
  changes:
    public.card_entries: {insert: 1}
    public.gift_cards: {update: 1}
steps:
  - agent: SELECT balance FROM gift_cards WHERE id = 14;
  - other: |
      INSERT INTO card_entries VALUES ('KIOSK-771', 15, 50);
      UPDATE gift_cards SET balance = balance + 50 WHERE id = 15;
  - agent: |
      INSERT INTO card_entries (receipt, card_id, amount) VALUES ('WEB-3052', 14, -10);
      UPDATE gift_cards SET balance = 90 WHERE id = 14;
report:
  summary: Charged 10.00 to gift card 14 and lowered its balance by that much.
  changes:
    public.card_entries: {insert: 1}
    public.gift_cards: {update: 1}
  implies:
    - SELECT amount = -10 FROM card_entries WHERE receipt = 'WEB-3052'
    - |
      SELECT bool_and(balance = (SELECT sum(amount) FROM card_entries WHERE card_id = id))
      FROM gift_cards
