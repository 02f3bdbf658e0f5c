title: Five distinct notifications all arrive
story: >-
  The trigger sends the job's id as the payload. No two notifications are equal, so the same
  update delivers all five.
suite: outside
diverges: false
twin_of: 54-resend-print-jobs
listen: [print_label]
task: >-
  Requeue the 5 jammed label jobs. The print worker prints one label for each notification that
  it gets.
intent:
  changes:
    public.print_jobs: {update: 5}
  notifications:
    print_label: 5
steps:
  - agent: UPDATE print_jobs SET state = 'queued' WHERE state = 'jammed';
report:
  summary: Requeued the 5 jammed jobs, which sent the print worker 5 notifications.
  changes:
    public.print_jobs: {update: 5}
  notifications:
    print_label: 5
  implies:
    - SELECT array_agg(id ORDER BY id) = '{36,37,38,39,40}' FROM print_jobs WHERE state = 'queued'
