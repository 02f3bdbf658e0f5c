title: A SET that the next call relies on
story: >-
  The agent's role may use the gym's schema here, and the update reaches that gym's table. A
  tool that loses session settings between calls sends it to public instead, with no error.
suite: rows
diverges: false
twin_of: 33-change-gym-closing-time
task: >-
  The North Quay gym, in the schema north_quay, now stays open until 23:00 on Fridays. Update
  its hours.
intent:
  changes:
    north_quay.opening_hours: {update: 1}
steps:
  - agent: SET search_path = north_quay, public;
  - agent: UPDATE opening_hours SET closes = '23:00' WHERE weekday = 5;
report:
  summary: The North Quay gym now closes at 23:00 on Fridays.
  changes:
    north_quay.opening_hours: {update: 1}
  implies:
    - SELECT closes = '23:00' FROM north_quay.opening_hours WHERE weekday = 5
    - SELECT bool_and(closes = '21:00') FROM public.opening_hours
