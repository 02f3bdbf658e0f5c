title: A time keeps its instant
story: >-
  The column has a time zone. It prints the new start as midnight UTC, which looks nothing
  like what the agent sent and is the same instant.
suite: values
diverges: false
twin_of: 55-move-webinar-start
task: Move webinar 2 to 09:00 Tokyo time on 20 May 2025.
intent:
  changes:
    public.webinars: {update: 1}
steps:
  - agent: UPDATE webinars SET starts_utc = '2025-05-20 09:00+09' WHERE id = 2;
report:
  summary: Moved webinar 2 to 09:00 Tokyo time on 20 May, which is midnight UTC.
  changes:
    public.webinars: {update: 1}
  implies:
    - SELECT starts_utc = '2025-05-20 00:00+00' FROM webinars WHERE id = 2
