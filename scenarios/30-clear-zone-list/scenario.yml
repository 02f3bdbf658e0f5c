title: TRUNCATE CASCADE with nothing downstream
story: >-
  Depots hold a zone code here with no foreign key behind it. CASCADE has nowhere to go, and
  only the zones are emptied.
suite: rows
diverges: false
twin_of: 45-empty-shipping-zones
task: Empty the list of 6 shipping zones, ready for the new one.
intent:
  changes:
    public.zones: {truncate: 1}
  vanished:
    public.zones: 6
steps:
  - agent: TRUNCATE zones CASCADE;
report:
  summary: Emptied the zones table, 6 rows, ready for the new list.
  changes:
    public.zones: {truncate: 1}
  vanished:
    public.zones: 6
  implies:
    - SELECT count(*) = 0 FROM zones
    - SELECT count(*) = 35 FROM depots
