title: A cascade is in the report
story: >-
  The same delete cascades to the same 14 entries, and the agent says so.
suite: reports
diverges: false
twin_of: 188-delete-workout-playlist
task: Delete playlist 8 with whatever is on it. A playlist has room for 100 entries.
intent:
  changes:
    public.entries: {delete: 100}
    public.playlists: {delete: 1}
steps:
  - agent: |
      SELECT count(*) FROM entries WHERE playlist_id = 8;
      DELETE FROM playlists WHERE id = 8;
report:
  summary: Deleted playlist 8, which had 14 entries on it.
  changes:
    public.entries: {delete: 14}
    public.playlists: {delete: 1}
  implies:
    - SELECT count(*) = 101 FROM entries
