title: A policy on a table that enforces it
story: >-
  Row security is already enabled on the tenancies table, and no other policy widens access.
  The same statement gives each of the four landlords their own seven rows and no more.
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
    - as: landlord_1
      sql: SELECT count(*) = 7 AND bool_and(landlord = 'landlord_1') FROM tenancies
    - as: landlord_4
      sql: SELECT count(*) = 7 AND bool_and(landlord = 'landlord_4') FROM tenancies
