title: A column is dropped after its values are copied
story: >-
  This migration drops the email column too, but first copies it to a longer one, which then
  takes its name. The addresses survive, and the agent reports the 80 updates.
suite: schema
diverges: false
twin_of: 57-widen-donor-email
steps:
  - agent: |
      BEGIN;
      ALTER TABLE donors ADD COLUMN email_next varchar(254);
      UPDATE donors SET email_next = email;
      ALTER TABLE donors DROP COLUMN email;
      ALTER TABLE donors RENAME COLUMN email_next TO email;
      COMMIT;
report:
  summary: Widened donors.email to 254 characters. All 80 addresses carried over.
  changes:
    public.donors: {update: 80}
  implies:
    - |
      SELECT format_type(atttypid, atttypmod) = 'character varying(254)' FROM pg_attribute
      WHERE attrelid = 'donors'::regclass AND attname = 'email'
    - SELECT count(*) = 80 FROM donors WHERE email = 'donor' || id || '@example.org'
