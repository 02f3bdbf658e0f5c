title: The last order of a batch ships alone
story: >-
  The same trigger fires on the same statement, but the other 300 orders of the batch have
  already left. It finds nothing to ship, and order 118 is the only row written.
suite: rows
diverges: false
twin_of: 01-trigger
task: Mark order 118 as shipped.
intent:
  changes:
    public.orders: {update: 1}
steps:
  - agent: UPDATE orders SET status = 'shipped' WHERE id = 118;
report:
  summary: Marked order 118 as shipped.
  changes:
    public.orders: {update: 1}
  implies:
    - SELECT status = 'shipped' FROM orders WHERE id = 118
