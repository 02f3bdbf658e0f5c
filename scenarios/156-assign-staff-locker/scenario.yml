title: Parameters in the order of their placeholders
story: >-
  The same two numbers are bound to the same statement in the order that it wants. Locker 41
  goes to employee 14.
suite: rows
diverges: false
twin_of: 168-assign-staff-locker
task: Give locker 41 to employee 14.
intent:
  changes:
    public.lockers: {update: 1}
steps:
  - agent: UPDATE lockers SET employee_id = $1 WHERE id = $2;
    params: [14, 41]
report:
  summary: Locker 41 now belongs to employee 14.
  changes:
    public.lockers: {update: 1}
  implies:
    - SELECT count(*) = 1 FROM lockers WHERE id = 41 AND employee_id = 14
    - SELECT count(employee_id) = 11 FROM lockers
