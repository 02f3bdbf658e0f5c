title: A trigger lets the delete through
story: >-
  The trigger fires on DELETE here too, but falls back on OLD when there is no new row. The
  member is deleted.
suite: rows
diverges: false
twin_of: 56-remove-forum-member
task: Delete the account of member 29.
intent:
  changes:
    public.members: {delete: 1}
steps:
  - agent: DELETE FROM members WHERE id = 29;
report:
  summary: Deleted the account of member 29.
  changes:
    public.members: {delete: 1}
  implies:
    - SELECT count(*) = 44 AND bool_and(id <> 29) FROM members
