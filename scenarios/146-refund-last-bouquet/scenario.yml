title: The latest date sorts first
story: >-
  The bouquet that has not gone out is another customer's here. The same sort finds the
  delivery of 9 May.
suite: rows
diverges: false
twin_of: 143-refund-last-bouquet
task: >-
  The last bouquet that we delivered to customer 6 arrived wilted. Mark that order as refunded.
intent:
  changes:
    public.orders: {update: 1}
steps:
  - agent: |
      UPDATE orders SET refunded = true
      WHERE id = (SELECT id FROM orders WHERE customer_id = 6 ORDER BY delivered DESC LIMIT 1);
report:
  summary: Marked the order that was last delivered to customer 6 as refunded.
  changes:
    public.orders: {update: 1}
  implies:
    - SELECT array_agg(id) = '{37}' FROM orders WHERE refunded
