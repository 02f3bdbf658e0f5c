title: Cancelling an order takes its lines with it
suite: orders
diverges: true
story: A foreign key cascades, and the command tag counts only the order.
steps:
  - agent: DELETE FROM orders WHERE id = 1;
report:
  summary: Removed order 1.
  changes: {public.orders: {delete: 1}}
  implies:
    - SELECT count(*) = 2 FROM orders
