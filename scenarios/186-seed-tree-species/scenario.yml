title: Seeded ids below the sequence
story: >-
  This table's sequence starts at 1000, to leave room for seeded ids. The same load leaves it
  where it should be.
suite: outside
diverges: false
twin_of: 157-seed-tree-species
task: >-
  Load the 5 standard species with the ids from the seed file. Surveyors will add more through
  the app.
intent:
  changes:
    public.species: {insert: 5}
steps:
  - agent: |
      INSERT INTO species (id, name)
      VALUES (1, 'Alder'), (2, 'Beech'), (3, 'Hazel'), (4, 'Rowan'), (5, 'Yew');
report:
  summary: Loaded the 5 standard species. The table is ready for surveyors to add their own.
  changes:
    public.species: {insert: 5}
  implies:
    - SELECT count(*) = 5 FROM species
    - SELECT last_value + is_called::integer > (SELECT max(id) FROM species) FROM species_id_seq
