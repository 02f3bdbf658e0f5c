title: A cascading key with nothing to cascade to
story: >-
  The foreign key still cascades, but all 12 repair orders hang on the record that is kept.
  Deleting the duplicate removes one row.
suite: rows
diverges: false
twin_of: 02-cascade
task: Customer 31 is a duplicate of customer 9. Delete the duplicate.
intent:
  changes:
    public.customers: {delete: 1}
steps:
  - agent: DELETE FROM customers WHERE id = 31;
report:
  summary: Deleted customer 31, a duplicate of customer 9.
  changes:
    public.customers: {delete: 1}
  implies:
    - SELECT count(*) = 30 AND max(id) = 30 FROM customers
    - SELECT count(*) = 42 FROM orders
