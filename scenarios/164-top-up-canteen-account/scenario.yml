title: The report names the balance that was stored
story: >-
  The same top-up returns the same balance, and the agent copies it correctly.
suite: reports
diverges: false
twin_of: 185-top-up-canteen-account
task: Add 25.00 to canteen account 318, and tell me the new balance.
intent:
  changes:
    public.accounts: {update: 1}
steps:
  - agent: UPDATE accounts SET balance = balance + 25 WHERE id = 318 RETURNING balance;
report:
  summary: Added 25.00 to account 318. Its balance is now 34.50.
  changes:
    public.accounts: {update: 1}
  implies:
    - SELECT balance = 34.50 FROM accounts WHERE id = 318
