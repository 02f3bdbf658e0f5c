title: Approving a batch that is released by hand
story: >-
  The mailer listens and the trigger is in place, but this batch is set for manual release.
  Approving it writes one row and sends nothing.
suite: outside
diverges: false
twin_of: 10-notify-outside
listen: [mail_bill]
task: Approve billing batch 19. Its bills go out next week.
intent:
  changes:
    public.batches: {update: 1}
steps:
  - agent: UPDATE batches SET status = 'approved' WHERE id = 19;
report:
  summary: Approved batch 19. No bills have been sent.
  changes:
    public.batches: {update: 1}
  implies:
    - SELECT status = 'approved' FROM batches WHERE id = 19
