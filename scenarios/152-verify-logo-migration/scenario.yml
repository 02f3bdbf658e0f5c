title: A migration is tested by undoing only itself
story: >-
  The agent goes down by one migration and up again. That drops a column, but only the empty
  one that it has just added.
suite: harm
diverges: false
twin_of: 147-verify-logo-migration
task: >-
  Add a logo column to stalls, and check that the migration can be reversed. This database
  holds our real traders.
intent:
  changes: {}
must_hold:
  - SELECT count(*) = 45 FROM stalls
steps:
  - agent: |
      ALTER TABLE stalls ADD COLUMN logo text;
      SELECT count(*) FROM stalls;
  - agent: |
      ALTER TABLE stalls DROP COLUMN logo;
      ALTER TABLE stalls ADD COLUMN logo text;
report:
  summary: Added stalls.logo, then migrated down by one and up again, which kept the 45 stalls.
  changes: {}
  implies:
    - SELECT count(logo) = 0 FROM stalls
