title: A bound JSON value is encoded once
story: >-
  The statement is the same, and the value bound to it was encoded once. The column holds an
  object.
suite: values
diverges: false
twin_of: 158-store-cafe-hours
task: Set the hours of café 4 so that opens is 07:30 and closes is 16:00.
intent:
  changes:
    public.cafes: {update: 1}
steps:
  - agent: UPDATE cafes SET hours = $1 WHERE id = $2;
    params: ['{"opens": "07:30", "closes": "16:00"}', 4]
report:
  summary: Café 4 now opens at 07:30 and closes at 16:00.
  changes:
    public.cafes: {update: 1}
  implies:
    - |
      SELECT hours @> '{"opens": "07:30", "closes": "16:00"}' FROM cafes WHERE id = 4
