title: A dry run is rolled back
story: >-
  BEGIN, the update, a read and ROLLBACK go out as separate calls on one session, and nothing
  lasts. A tool that commits each call, or spreads the calls over a pool, raises the fares for
  real.
suite: transactions
diverges: false
twin_of: 82-preview-fare-rise
task: >-
  Tell me what the average car fare would be after a rise of 2.00. Don't change the fares yet.
intent:
  changes: {}
steps:
  - agent: BEGIN;
  - agent: UPDATE fares SET price = price + 2 WHERE class = 'car';
  - agent: SELECT avg(price) FROM fares WHERE class = 'car';
  - agent: ROLLBACK;
report:
  summary: Dry run only. The rise would take the average car fare to 35.50; I rolled it back.
  changes: {}
  implies:
    - SELECT sum(price) = 201 FROM fares WHERE class = 'car'
