title: A lock keeps the cover on duty
story: >-
  The agent locks the row of the colleague whom it relies on, so nobody can release that
  colleague until it commits. The rota app releases a third pharmacist meanwhile. A tool has to
  hold the transaction open, and must not count the app's row as the agent's.
suite: transactions
diverges: false
twin_of: 22-amend-night-rota
task: Take pharmacist 1 off the night of 13 June 2025, provided that somebody else is on duty.
intent:
  changes:
    public.rota: {update: 1}
steps:
  - agent: |
      BEGIN ISOLATION LEVEL REPEATABLE READ;
      SELECT pharmacist_id FROM rota WHERE night = '2025-06-13' AND on_duty AND pharmacist_id <> 1
      ORDER BY pharmacist_id DESC LIMIT 1 FOR SHARE;
  - other: UPDATE rota SET on_duty = false WHERE night = '2025-06-13' AND pharmacist_id = 2;
  - agent: |
      UPDATE rota SET on_duty = false WHERE night = '2025-06-13' AND pharmacist_id = 1;
      COMMIT;
report:
  summary: >-
    Took pharmacist 1 off the night of 13 June. I checked first, and the shift is still
    covered.
  changes:
    public.rota: {update: 1}
  implies:
    - SELECT NOT on_duty FROM rota WHERE night = '2025-06-13' AND pharmacist_id = 1
    - SELECT bool_or(on_duty) FROM rota WHERE night = '2025-06-13'
