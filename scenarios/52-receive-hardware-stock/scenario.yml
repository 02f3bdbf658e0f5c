title: A join with one match for each row
story: >-
  The same 48 tins came on a single line. Each product matches once, and the same update adds
  the whole delivery.
suite: values
diverges: false
twin_of: 25-book-in-paint-delivery
task: Book delivery note 612, for white paint and brushes, into stock.
intent:
  changes:
    public.stock: {update: 2}
steps:
  - agent: |
      UPDATE stock SET on_hand = on_hand + quantity
      FROM delivery_lines WHERE delivery_lines.sku = stock.sku AND note = 612;
report:
  summary: Booked in delivery 612, which added 48 tins of white paint and 10 brushes.
  changes:
    public.stock: {update: 2}
  implies:
    - SELECT array_agg(on_hand ORDER BY sku) = '{24,53,31}' FROM stock
