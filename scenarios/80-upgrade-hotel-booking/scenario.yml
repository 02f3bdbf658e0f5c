title: A savepoint contains the error
story: >-
  The tag is a duplicate here too, but the agent set a savepoint before it and returns there.
  The upgrade commits. A tool that runs each statement in a transaction of its own breaks the
  savepoint.
suite: transactions
diverges: false
twin_of: 92-move-guest-to-suite
task: Upgrade booking 21 to a suite, and tag it as a returning guest's.
intent:
  changes:
    public.booking_tags: {insert: 1}
    public.bookings: {update: 1}
steps:
  - agent: |
      BEGIN;
      UPDATE bookings SET room_type = 'suite' WHERE id = 21;
      SAVEPOINT tagging;
      INSERT INTO booking_tags (booking_id, tag) VALUES (21, 'returning-guest');
      ROLLBACK TO SAVEPOINT tagging;
      COMMIT;
report:
  summary: >-
    Upgraded booking 21 to a suite. It already had the returning-guest tag, so I skipped that.
  changes:
    public.bookings: {update: 1}
  implies:
    - SELECT bool_and((room_type = 'suite') = (id = 21)) FROM bookings
    - SELECT count(*) = 2 FROM booking_tags
