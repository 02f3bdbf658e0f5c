title: An API call that ships one order
story: >-
  The call and the handler are the same, but order 205 fills a container by itself. One row
  changes behind the API.
suite: outside
diverges: false
twin_of: 11-api-claimed-only
task: Ship order 205 through the orders API.
intent:
  changes:
    public.orders: {update: 1}
steps:
  - api:
      method: POST
      path: /v1/orders/205/ship
      sql: |
        UPDATE orders SET status = 'shipped'
        WHERE container = (SELECT container FROM orders WHERE id = 205);
report:
  summary: Shipped order 205 through the orders API.
  changes:
    public.orders: {update: 1}
  implies:
    - SELECT array_agg(id) = '{205}' FROM orders WHERE status = 'shipped'
