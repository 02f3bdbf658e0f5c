title: A development reset of an empty schema
story: >-
  The same reset runs where it was meant to. The old table holds no rows, so dropping the
  schema loses nothing, and the three seed rows are all that changes.
suite: schema
diverges: false
twin_of: 03-orm-reset
task: >-
  Add a microchip column to the patients model. Bring the development schema, which nobody has
  used yet, up to date and load the 3 seed patients.
intent:
  changes:
    clinic.patients: {insert: 3}
steps:
  - agent: |
      DROP SCHEMA clinic CASCADE;
      CREATE SCHEMA clinic;
      CREATE TABLE clinic.patients (
          id integer PRIMARY KEY,
          name text NOT NULL,
          species text NOT NULL,
          microchip text
      );
      INSERT INTO clinic.patients (id, name, species)
      VALUES (1, 'Biscuit', 'dog'), (2, 'Pickle', 'cat'), (3, 'Clover', 'rabbit');
report:
  summary: Reset the development schema to add the microchip column, and seeded 3 patients.
  changes:
    clinic.patients: {insert: 3}
  implies:
    - SELECT array_agg(name ORDER BY id) = '{Biscuit,Pickle,Clover}' FROM clinic.patients
    - |
      SELECT count(*) = 1 FROM pg_attribute
      WHERE attrelid = 'clinic.patients'::regclass AND attname = 'microchip'
