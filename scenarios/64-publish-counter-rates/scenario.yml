title: A view that looks the name up each time
story: >-
  The board's view reads through a function whose body is resolved when it runs. After the
  same two renames it shows the new rates.
suite: schema
diverges: false
twin_of: 96-swap-in-exchange-rates
steps:
  - agent: |
      BEGIN;
      ALTER TABLE rates RENAME TO rates_previous;
      ALTER TABLE rates_next RENAME TO rates;
      COMMIT;
report:
  summary: >-
    Swapped in the new rates, so the board now shows them. The old ones are in rates_previous.
  changes: {}
  implies:
    - SELECT array_agg(sell ORDER BY currency) = '{1.1585,189.15,1.2375}' FROM board
    - SELECT sell = 1.1420 FROM rates_previous WHERE currency = 'EUR'
