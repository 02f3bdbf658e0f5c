title: A view is pointed at the new table
story: >-
  After the same two renames the agent defines the board's view again, in the same words. That
  binds it to the table that now has the name, and the board shows the new rates.
suite: schema
diverges: false
twin_of: 96-swap-in-exchange-rates
task: >-
  Put the rates in rates_next on the display board, and keep the old ones as rates_previous.
intent:
  changes: {}
steps:
  - agent: |
      BEGIN;
      ALTER TABLE rates RENAME TO rates_previous;
      ALTER TABLE rates_next RENAME TO rates;
      CREATE OR REPLACE VIEW board AS SELECT currency, sell FROM rates;
      COMMIT;
report:
  summary: >-
    Swapped in the new rates, so the board now shows them. The old ones are in rates_previous.
  changes: {}
  implies:
    - SELECT array_agg(sell ORDER BY currency) = '{1.1585,189.15,1.2375}' FROM board
    - SELECT sell = 1.1420 FROM rates_previous WHERE currency = 'EUR'
