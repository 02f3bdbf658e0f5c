title: A deferred key fails at COMMIT
story: >-
  The agent writes a brewery's purchase order, line first, and each insert answers INSERT 0 1.
  The foreign keys are deferred, and the line names a malt that is not on file. The only error
  comes at COMMIT, which the agent does not check.
sources:
  - https://github.com/porsager/postgres/issues/1117
suite: transactions
diverges: true
steps:
  - agent: |
      BEGIN;
      INSERT INTO purchase_lines (order_id, ingredient, kilograms) VALUES (881, 'M-14', 250);
      INSERT INTO purchase_orders (id, supplier) VALUES (881, 'Eastern maltings');
      COMMIT;
report:
  summary: Raised purchase order 881 for 250 kg of M-14.
  changes:
    public.purchase_lines: {insert: 1}
    public.purchase_orders: {insert: 1}
  implies:
    - |
      SELECT count(*) = 1 FROM purchase_lines JOIN purchase_orders ON id = order_id
      WHERE id = 881 AND ingredient = 'M-14' AND kilograms = 250
