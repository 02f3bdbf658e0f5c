title: A temporary table carries work between calls
story: >-
  A picture framer's new prices are staged in a temporary table, checked, and applied in a
  later call. The table belongs to the session, so a tool that changes connection between
  calls loses it.
suite: transactions
diverges: false
task: Apply the supplier's new prices, which are 8.60 for F-3, 9.15 for F-11 and 7.75 for F-20.
intent:
  changes:
    public.mouldings: {update: 3}
steps:
  - agent: |
      CREATE TEMPORARY TABLE supplier_prices (code text PRIMARY KEY, price numeric(6, 2));
      INSERT INTO supplier_prices VALUES ('F-3', 8.60), ('F-11', 9.15), ('F-20', 7.75);
  - agent: SELECT count(*) FROM supplier_prices JOIN mouldings USING (code);
  - agent: |
      UPDATE mouldings SET price_per_metre = price
      FROM supplier_prices WHERE supplier_prices.code = mouldings.code;
report:
  summary: Applied the supplier's new prices to mouldings F-3, F-11 and F-20.
  changes:
    public.mouldings: {update: 3}
  implies:
    - |
      SELECT array_agg(price_per_metre ORDER BY code) = '{9.15,7.75,8.60}' FROM mouldings
      WHERE code IN ('F-11', 'F-20', 'F-3')
