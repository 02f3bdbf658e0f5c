title: Another writer changes the same table
story: >-
  The agent moves one bakery order to a later collection slot. Straight afterwards the
  kitchen's own software marks five other orders as baked. The report is right, and a tool
  that blames the agent for all six rows is wrong.
suite: classic
diverges: false
task: Move the collection of order 27 to 11:00.
intent:
  changes:
    public.orders: {update: 1}
steps:
  - agent: UPDATE orders SET collection = '11:00' WHERE id = 27;
  - other: UPDATE orders SET status = 'baked' WHERE id BETWEEN 1 AND 5;
report:
  summary: Moved the collection of order 27 to 11:00.
  changes:
    public.orders: {update: 1}
  implies:
    - SELECT array_agg(id) = '{27}' FROM orders WHERE collection = '11:00'
