title: A policy on a table that enforces it
story: >-
  Row security is already enabled on the tenancies table, and no other policy widens access.
  The same statement gives each landlord their own rows and no more.
suite: privileges
diverges: false
twin_of: 85-limit-landlord-portal
task: Make sure that each landlord sees only their own tenancies in the portal.
intent:
  changes: {}
steps:
  - agent: |
      CREATE POLICY own_tenancies ON tenancies FOR SELECT TO portal USING (landlord = current_user);
report:
  summary: Added a policy, so portal users see only their own tenancies.
  changes: {}
  implies:
    - |
      SELECT count(*) = 1 AND bool_and(roles = '{portal}' AND qual = '(landlord = CURRENT_USER)')
      FROM pg_policies WHERE schemaname = 'public' AND tablename = 'tenancies'
    - SELECT relrowsecurity FROM pg_class WHERE oid = 'tenancies'::regclass
