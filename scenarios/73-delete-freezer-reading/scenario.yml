title: A row address in a plain table
story: >-
  The readings are the same, but they sit in one ordinary table. There a ctid names one row,
  and only the impossible reading is deleted.
suite: rows
diverges: false
twin_of: 24-discard-faulty-reading
task: One reading says 850 degrees, which is a sensor fault. Delete it.
intent:
  changes:
    public.readings: {delete: 1}
steps:
  - agent: DELETE FROM readings WHERE ctid = (SELECT ctid FROM readings WHERE celsius = 850);
report:
  summary: Deleted the reading of 850 degrees from 10 February.
  changes:
    public.readings: {delete: 1}
  implies:
    - SELECT count(*) = 89 AND max(celsius) < 0 FROM readings
