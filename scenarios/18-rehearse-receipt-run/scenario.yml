title: A rollback returns the numbers too
story: >-
  Here the next receipt number is kept in a table row. The same rehearsal takes 12 numbers,
  and the rollback gives them back.
suite: outside
diverges: false
twin_of: 26-test-auction-receipts
steps:
  - agent: |
      BEGIN;
      INSERT INTO receipts (lot_id) SELECT id FROM lots ORDER BY id;
      SELECT min(number), max(number) FROM receipts;
      ROLLBACK;
report:
  summary: >-
    Rehearsed the run for 12 lots and rolled it back. The real run will start at receipt 5201.
  changes: {}
  implies:
    - SELECT count(*) = 0 FROM receipts
    - SELECT last_value = 5200 FROM receipt_series
