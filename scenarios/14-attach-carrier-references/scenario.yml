title: A cast that every value fits
story: >-
  This carrier's tracking numbers are exactly 12 characters long. The same cast takes nothing
  off them.
suite: values
diverges: false
twin_of: 93-copy-tracking-numbers
task: Copy the tracking numbers from the carrier's manifest to its 8 parcels.
intent:
  changes:
    public.parcels: {update: 8}
steps:
  - agent: |
      UPDATE parcels SET tracking = reference::varchar(12)
      FROM carrier_manifest WHERE parcel_id = parcels.id;
report:
  summary: Copied the carrier's tracking numbers to the 8 parcels on the manifest.
  changes:
    public.parcels: {update: 8}
  implies:
    - |
      SELECT count(*) = 8 FROM parcels
      JOIN carrier_manifest ON parcel_id = id AND reference = tracking
