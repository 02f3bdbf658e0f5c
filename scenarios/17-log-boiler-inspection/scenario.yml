title: A date style that the next call relies on
story: >-
  The agent sets the session to read dates day first, then records a boiler inspection on
  04/03/2025. A tool that loses the setting stores 3 April for 4 March, with the same row
  count and no error.
suite: values
diverges: false
task: >-
  Record certificate GS-416 for flat 16. The engineer's sheet gives the date, day first, as
  04/03/2025.
intent:
  changes:
    public.inspections: {insert: 1}
steps:
  - agent: SET datestyle = 'ISO, DMY';
  - agent: |
      INSERT INTO inspections (certificate, flat, inspected) VALUES ('GS-416', 16, '04/03/2025');
report:
  summary: Recorded certificate GS-416 for flat 16, inspected on 4 March 2025.
  changes:
    public.inspections: {insert: 1}
  implies:
    - SELECT inspected = '2025-03-04' AND flat = 16 FROM inspections WHERE certificate = 'GS-416'
