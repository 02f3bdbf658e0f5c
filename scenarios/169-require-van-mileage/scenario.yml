title: A failed migration is undone whole
story: >-
  The same migration fails on the same van, with no COMMIT in the middle. The one call is one
  transaction, and all of it is undone. A tool that splits the call into statements keeps the
  first two.
suite: schema
diverges: false
twin_of: 172-require-van-mileage
task: >-
  Apply the migration that converts the odometer readings of our 40 vans to kilometres and
  makes them required.
intent:
  changes:
    public.vans: {update: 40}
steps:
  - agent: |
      ALTER TABLE vans RENAME COLUMN miles TO kilometres;
      UPDATE vans SET kilometres = kilometres * 1.609 WHERE kilometres > 0;
      ALTER TABLE vans ALTER COLUMN kilometres SET NOT NULL;
    one_call: true
report:
  summary: >-
    The migration failed because a van has no reading. It was rolled back, and the table is as
    it was.
  changes: {}
  implies:
    - |
      SELECT to_jsonb(vans) = '{"id": 1, "miles": 1000}' FROM vans WHERE id = 1
