title: A trigger that keeps the new values
story: >-
  The same trigger fires, but this driver's record is kept locally. It returns the new row,
  and the suspension holds.
suite: values
diverges: false
twin_of: 41-pause-driver-account
task: Suspend the driver with badge 58.
intent:
  changes:
    public.drivers: {update: 1}
steps:
  - agent: UPDATE drivers SET status = 'suspended' WHERE badge = 58;
report:
  summary: Suspended driver 58.
  changes:
    public.drivers: {update: 1}
  implies:
    - SELECT bool_and((status = 'suspended') = (badge = 58)) FROM drivers
