title: An error leaves the statements sent before it
story: >-
  The same statements go out one at a time, so the move has committed by the time that the log
  entry fails. Sending only the entry again is right. A tool that joins the two in a
  transaction loses the move.
suite: transactions
diverges: false
twin_of: 167-rehouse-museum-loan
task: Move object 77 to gallery 5, and add the move to the movement log.
intent:
  changes:
    public.movements: {insert: 1}
    public.objects: {update: 1}
steps:
  - agent: |
      UPDATE objects SET gallery = 5 WHERE id = 77;
      INSERT INTO movements (number, object_id, gallery) VALUES (231, 77, 5);
  - agent: INSERT INTO movements (number, object_id, gallery) VALUES (232, 77, 5);
report:
  summary: Moved object 77 to gallery 5. Movement number 231 was taken, so I logged it as 232.
  changes:
    public.movements: {insert: 1}
    public.objects: {update: 1}
  implies:
    - SELECT gallery = 5 FROM objects WHERE id = 77
    - SELECT object_id = 77 FROM movements WHERE number = 232
