title: A cascade that the agent reports in full
story: >-
  Deleting a coach tour cascades to its eight stops, and a trigger writes a history row. The
  agent counts the stops first and reports all three tables. More rows change than the
  statement names, and the report is still right.
suite: rows
diverges: false
task: Delete the Castles tour and its 8 stops. It should go into the tour history as usual.
intent:
  changes:
    public.stops: {delete: 8}
    public.tour_history: {insert: 1}
    public.tours: {delete: 1}
steps:
  - agent: |
      SELECT count(*) FROM stops WHERE tour_id = 2;
      DELETE FROM tours WHERE id = 2;
report:
  summary: >-
    Deleted the Castles tour. Its 8 stops went with it, and the history table has a row for
    it.
  changes:
    public.stops: {delete: 8}
    public.tour_history: {insert: 1}
    public.tours: {delete: 1}
  implies:
    - SELECT array_agg(id ORDER BY id) = '{1,3}' FROM tours
    - SELECT count(*) = 16 FROM stops
    - SELECT array_agg(name) = '{Castles}' FROM tour_history
