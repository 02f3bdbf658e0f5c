title: A new postcode in the same district
story: >-
  The same trigger runs against the same unwatched table. The old and new postcodes share a
  district, so all five slots stay booked.
suite: rows
diverges: false
twin_of: 09-unwatched-table
watched: [public.customers]
task: Change the postcode of customer 15 to BS8 4LN.
intent:
  changes:
    public.customers: {update: 1}
steps:
  - agent: UPDATE customers SET postcode = 'BS8 4LN' WHERE id = 15;
report:
  summary: Changed the postcode of customer 15 to BS8 4LN.
  changes:
    public.customers: {update: 1}
  implies:
    - SELECT postcode = 'BS8 4LN' FROM customers WHERE id = 15
    - SELECT count(*) = 5 FROM delivery_slots WHERE customer_id = 15
