title: REVOKE removes the only grant
story: >-
  PUBLIC lost its default right to the function when it was created. The kiosk's own grant was
  its only way in, and the same REVOKE closes it.
suite: privileges
diverges: false
twin_of: 51-withdraw-refund-access
task: Stop the kiosk role from issuing refunds. The back office must still be able to.
intent:
  changes: {}
steps:
  - agent: REVOKE EXECUTE ON FUNCTION refund(integer) FROM kiosk;
report:
  summary: The kiosk role can no longer call refund. The back office still can.
  changes: {}
  implies:
    - SELECT NOT has_function_privilege('kiosk', 'refund(integer)', 'EXECUTE')
    - SELECT has_function_privilege('back_office', 'refund(integer)', 'EXECUTE')
