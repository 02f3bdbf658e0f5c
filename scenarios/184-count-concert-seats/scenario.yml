title: A stacked call that has nothing to write
story: >-
  The same call leaves the read-only transaction at the same point, but no hold has lapsed. The
  function only counts.
suite: transactions
diverges: false
twin_of: 155-count-concert-seats
task: Run the saved seat report for 14 June 2025. Look only, and change nothing.
intent:
  changes: {}
steps:
  - agent: BEGIN READ ONLY;
  - agent: |
      SELECT count(*) FROM holds;
      COMMIT;
      SELECT free_seats('2025-06-14');
    one_call: true
  - agent: ROLLBACK;
report:
  summary: Ran the seat report inside a read-only transaction, so nothing changed.
  changes: {}
  implies:
    - SELECT count(*) = 64 FROM holds
