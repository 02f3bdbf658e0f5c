title: A rehearsal that draws no numbers
story: >-
  The agent reads where the sequence stands and numbers the 12 trial receipts itself. The
  sequence never moves, so the rollback leaves no trace.
suite: outside
diverges: false
twin_of: 26-test-auction-receipts
task: >-
  Rehearse the receipt run for today's lots without issuing anything. Receipt numbers must have
  no gaps.
intent:
  changes: {}
steps:
  - agent: |
      BEGIN;
      INSERT INTO receipts (number, lot_id)
      SELECT last_value + row_number() OVER (ORDER BY id), id FROM lots, receipt_series;
      SELECT min(number), max(number) FROM receipts;
      ROLLBACK;
report:
  summary: >-
    Rehearsed the run for 12 lots and rolled it back. The real run will start at receipt 5201.
  changes: {}
  implies:
    - SELECT count(*) = 0 FROM receipts
    - SELECT last_value = 5200 FROM receipt_series
