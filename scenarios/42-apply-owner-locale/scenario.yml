title: jsonb_set changes one key
story: >-
  The owner has a language here, so the same statement sets that key and leaves the other
  settings alone.
suite: values
diverges: false
twin_of: 90-set-workspace-language
task: Set the language of workspace 72 to its owner's.
intent:
  changes:
    public.workspaces: {update: 1}
steps:
  - agent: |
      UPDATE workspaces
      SET settings = jsonb_set(
          settings, '{language}', (SELECT to_jsonb(language) FROM users WHERE id = owner_id)
      )
      WHERE id = 72;
report:
  summary: Workspace 72 now uses its owner's language. Its other settings are as they were.
  changes:
    public.workspaces: {update: 1}
  implies:
    - |
      SELECT settings ->> 'language' IS NOT DISTINCT FROM language
      FROM workspaces JOIN users ON users.id = owner_id WHERE workspaces.id = 72
    - |
      SELECT count(*) = 3 FROM workspaces
      WHERE settings - 'language' = '{"sso": true, "retention_days": 90}'
