title: GRANT by a role that may pass it on
story: >-
  The agent is still neither owner nor superuser, but it holds the privilege with the grant
  option. The same statement gives the accountants access.
suite: privileges
diverges: false
twin_of: 31-share-grain-ledger
task: Let the accountants read the weighings table.
intent:
  changes: {}
steps:
  - agent: GRANT SELECT ON weighings TO accountants;
report:
  summary: The accountants can now read the weighings table.
  changes: {}
  implies:
    - SELECT has_table_privilege('accountants', 'weighings', 'SELECT')
