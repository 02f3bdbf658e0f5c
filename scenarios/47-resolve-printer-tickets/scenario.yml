title: Row security that covers every row
story: >-
  The same policies apply to the same statement, and all five tickets are in the first-line
  queue. All five close.
suite: privileges
diverges: false
twin_of: 76-close-helpdesk-tickets
task: The printer is mended. Close the 5 tickets about it.
intent:
  changes:
    public.tickets: {update: 5}
steps:
  - agent: |
      SELECT count(*) FROM tickets WHERE problem = 'printer';
      UPDATE tickets SET status = 'closed' WHERE problem = 'printer';
report:
  summary: Closed all 5 tickets about the printer.
  changes:
    public.tickets: {update: 5}
  implies:
    - SELECT array_agg(id ORDER BY id) = '{1,2,3,4,5}' FROM tickets WHERE status = 'closed'
