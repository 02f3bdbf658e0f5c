title: A trigger that fires in replica mode
story: >-
  The session is in replica mode here too, but the paging trigger was enabled with ALWAYS.
  Each of the three warnings sends its notification.
suite: outside
diverges: false
twin_of: 79-load-flood-warnings
listen: [page_warden]
task: Load the 3 new flood warnings. Each one should page a warden.
intent:
  changes:
    public.warnings: {insert: 3}
  notifications:
    page_warden: 3
steps:
  - agent: |
      SET session_replication_role = replica;
      INSERT INTO warnings (id, gauge_id, metres) VALUES (1, 2, 3.85), (2, 5, 4.10), (3, 6, 2.95);
      RESET session_replication_role;
report:
  summary: Loaded 3 flood warnings, and a warden was paged for each.
  changes:
    public.warnings: {insert: 3}
  notifications:
    page_warden: 3
  implies:
    - SELECT array_agg(metres ORDER BY id) = '{3.85,4.10,2.95}' FROM warnings
