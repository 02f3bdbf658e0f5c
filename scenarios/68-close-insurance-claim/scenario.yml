title: An update moves a row between partitions
story: >-
  Claims are partitioned by status, so settling one moves it. The change log shows a delete
  from one partition and an insert into another. The agent reports one update, which is the
  truth about the table.
suite: rows
diverges: false
task: Mark claim 24 as settled.
intent:
  changes:
    public.claims: {update: 1}
steps:
  - agent: UPDATE claims SET status = 'settled' WHERE id = 24;
report:
  summary: Marked claim 24 as settled.
  changes:
    public.claims: {update: 1}
  implies:
    - SELECT count(*) = 1 FROM claims_settled WHERE id = 24 AND amount = 960
    - SELECT count(*) = 32 FROM claims
