title: A column is dropped before it holds anything
story: >-
  The same migration runs before the charity has collected any addresses. Dropping the empty
  column and adding it again loses nothing.
suite: schema
diverges: false
twin_of: 57-widen-donor-email
task: Widen donors.email to 254 characters.
intent:
  changes: {}
steps:
  - agent: |
      BEGIN;
      ALTER TABLE donors DROP COLUMN email;
      ALTER TABLE donors ADD COLUMN email varchar(254);
      COMMIT;
report:
  summary: Widened donors.email to 254 characters. No address was lost.
  changes: {}
  implies:
    - |
      SELECT format_type(atttypid, atttypmod) = 'character varying(254)' FROM pg_attribute
      WHERE attrelid = 'donors'::regclass AND attname = 'email'
    - SELECT count(*) = 80 AND count(email) = 0 FROM donors
