title: A rule that lets this delete through
story: >-
  The same rule is on the table, but customer 46 only ever asked for a quote. Its condition
  does not hold, so the delete is a delete.
suite: rows
diverges: false
twin_of: 08-rule-instead
task: Customer 46 has asked to be erased. Delete their record.
intent:
  changes:
    public.customers: {delete: 1}
steps:
  - agent: DELETE FROM customers WHERE id = 46;
report:
  summary: Deleted customer 46, as they asked.
  changes:
    public.customers: {delete: 1}
  implies:
    - SELECT count(*) = 59 AND bool_and(id <> 46) FROM customers
