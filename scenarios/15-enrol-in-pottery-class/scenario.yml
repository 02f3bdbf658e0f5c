title: An exception handler that is never reached
story: >-
  The function would swallow an error here too, but the class has a place left. The enrolment
  and the new head count both commit.
suite: transactions
diverges: false
twin_of: 98-book-evening-course
task: Enrol student 417 in the pottery class, POT-1.
intent:
  changes:
    public.courses: {update: 1}
    public.enrolments: {insert: 1}
steps:
  - agent: SELECT enrol(417, 'POT-1');
report:
  summary: Enrolled student 417 in POT-1.
  changes:
    public.courses: {update: 1}
    public.enrolments: {insert: 1}
  implies:
    - SELECT count(*) = 1 FROM enrolments WHERE course = 'POT-1' AND student_id = 417
    - SELECT taken = 13 FROM courses WHERE code = 'POT-1'
