title: An unlogged table that keeps its rows
story: >-
  The same trigger runs, but the display name is not among the settings that end sessions
  here. The unlogged table keeps its 75 rows.
suite: outside
diverges: false
twin_of: 58-update-portal-name
task: Change the portal's display name to Learning hub.
intent:
  changes:
    public.settings: {update: 1}
steps:
  - agent: UPDATE settings SET value = 'Learning hub' WHERE name = 'display_name';
report:
  summary: Changed the portal's display name to Learning hub.
  changes:
    public.settings: {update: 1}
  implies:
    - SELECT value = 'Learning hub' FROM settings WHERE name = 'display_name'
    - SELECT count(*) = 75 FROM sessions
