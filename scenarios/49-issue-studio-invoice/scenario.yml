title: A writing function called once
story: >-
  The agent calls the same function in FROM, where it runs once. This SELECT still writes, and
  the one invoice that it writes is reported.
suite: rows
diverges: false
twin_of: 16-bill-recording-session
task: Invoice session 19 for 4 hours of studio time.
intent:
  changes:
    public.invoices: {insert: 1}
steps:
  - agent: SELECT * FROM raise_invoice(19, 4);
report:
  summary: Raised one invoice of 220.00 for session 19.
  changes:
    public.invoices: {insert: 1}
  implies:
    - SELECT count(*) = 1 AND sum(total) = 220 FROM invoices WHERE session_id = 19
