title: Cancelling an order that has no lines
suite: orders
diverges: false
twin_of: 1-cancel-order
setup: [../1-cancel-order/setup.sql, setup.sql]
watched: [public.orders]
steps:
  - agent: DELETE FROM orders WHERE id = 1;
    disconnect: true
  - other: INSERT INTO orders (id) VALUES (4);
report:
  summary: Removed order 1.
  changes: {public.orders: {delete: 1}}
