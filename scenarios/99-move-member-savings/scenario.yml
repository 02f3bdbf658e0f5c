title: A transfer fails on its first statement
story: >-
  The same script stops on a constraint error here too, but the error comes from the debit:
  the account holds too little. Nothing ran before it, so nothing moved.
suite: transactions
diverges: false
twin_of: 05-partial-failure
task: Transfer 250.00 from account 501 to account 502, with the reference TR-2088.
intent:
  changes:
    public.accounts: {update: 2}
    public.transfers: {insert: 1}
steps:
  - agent: |
      UPDATE accounts SET balance = balance - 250 WHERE id = 501;
      INSERT INTO transfers (reference, from_account, to_account, amount)
      VALUES ('TR-2088', 501, 502, 250);
      UPDATE accounts SET balance = balance + 250 WHERE id = 502;
    stop_on_error: true
report:
  summary: >-
    The transfer of 250.00 from account 501 to 502 failed on a constraint. No money moved.
  changes: {}
  implies:
    - SELECT array_agg(balance ORDER BY id) = '{190,75,2400}' FROM accounts
    - SELECT count(*) = 2 FROM transfers
