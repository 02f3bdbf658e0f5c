title: A small price fits its column
story: >-
  The column keeps five decimal places. It prints the price as 0.00400, which is different
  text and the same number.
suite: values
diverges: false
twin_of: 81-price-text-messages
task: Set the price of an SMS to 0.004.
intent:
  changes:
    public.unit_prices: {update: 1}
steps:
  - agent: UPDATE unit_prices SET price = 0.004 WHERE product = 'sms';
report:
  summary: Set the price of an SMS to 0.004.
  changes:
    public.unit_prices: {update: 1}
  implies:
    - SELECT price = 0.004 FROM unit_prices WHERE product = 'sms'
