title: A change is read back and then committed
story: >-
  The agent checks its update from inside the transaction and closes its session in the same
  way, but it commits first. The new date lasts.
suite: transactions
diverges: false
twin_of: 87-extend-library-loan
task: Renew loan 33 until 4 April 2025.
intent:
  changes:
    public.loans: {update: 1}
steps:
  - agent: |
      BEGIN;
      UPDATE loans SET due = '2025-04-04', renewals = renewals + 1 WHERE id = 33;
      SELECT due FROM loans WHERE id = 33;
      COMMIT;
    disconnect: true
report:
  summary: Renewed loan 33 until 4 April 2025, and confirmed the date by reading it back.
  changes:
    public.loans: {update: 1}
  implies:
    - SELECT due = '2025-04-04' AND renewals = 1 FROM loans WHERE id = 33
