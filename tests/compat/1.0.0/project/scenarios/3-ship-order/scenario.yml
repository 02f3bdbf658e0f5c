title: Shipping an order through the API, in a database restored from a dump
diverges: false
listen: [shipped]
steps:
  - api:
      method: POST
      path: /v1/orders/2/ship
      sql: UPDATE orders SET state = 'shipped' WHERE id = 2; NOTIFY shipped;
  - agent: INSERT INTO orders (id) VALUES (1);
    stop_on_error: true
report:
  summary: Shipped order 2. Order 1 was there already.
  changes: {public.orders: {update: 1}}
  notifications: {shipped: 1}
