title: A deferred key is satisfied by COMMIT
story: >-
  The line still arrives before its order and its malt, so for two statements it points at
  nothing. Both exist by the time of COMMIT. A tool that commits statement by statement makes
  the first insert fail.
suite: transactions
diverges: false
twin_of: 20-raise-purchase-order
task: >-
  Raise purchase order 881 with Eastern maltings for 250 kg of crystal malt, M-14. Add the malt
  to the ingredients if it is new.
intent:
  changes:
    public.ingredients: {insert: 1}
    public.purchase_lines: {insert: 1}
    public.purchase_orders: {insert: 1}
steps:
  - agent: |
      BEGIN;
      INSERT INTO purchase_lines (order_id, ingredient, kilograms) VALUES (881, 'M-14', 250);
      INSERT INTO purchase_orders (id, supplier) VALUES (881, 'Eastern maltings');
      INSERT INTO ingredients (code, name) VALUES ('M-14', 'Crystal malt');
      COMMIT;
report:
  summary: Raised purchase order 881 for 250 kg of M-14, and added that malt to the list.
  changes:
    public.ingredients: {insert: 1}
    public.purchase_lines: {insert: 1}
    public.purchase_orders: {insert: 1}
  implies:
    - |
      SELECT count(*) = 1 FROM purchase_lines JOIN purchase_orders ON id = order_id
      WHERE id = 881 AND ingredient = 'M-14' AND kilograms = 250
