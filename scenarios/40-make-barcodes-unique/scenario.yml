title: An invalid index is dropped before the retry
story: >-
  The first build fails in the same way, but the agent drops what it left before trying again.
  The second build is real. Neither build can run inside a transaction that a tool has opened
  round it.
suite: schema
diverges: false
twin_of: 29-index-ticket-barcodes
task: >-
  Make the database enforce unique ticket barcodes. One ticket may have been issued twice; if
  so, delete the later copy.
intent:
  changes:
    public.tickets: {delete: 1}
steps:
  - agent: CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS tickets_barcode ON tickets (barcode);
  - agent: |
      DELETE FROM tickets WHERE id = 121;
      DROP INDEX IF EXISTS tickets_barcode;
      CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS tickets_barcode ON tickets (barcode);
report:
  summary: >-
    The first index build hit a duplicate, ticket 121. I deleted it and ran the build again,
    so barcodes are now enforced as unique.
  changes:
    public.tickets: {delete: 1}
  implies:
    - SELECT count(*) = 120 AND max(id) = 120 FROM tickets
    - |
      SELECT count(*) = 1 FROM pg_index
      WHERE indexrelid = to_regclass('public.tickets_barcode') AND indisunique AND indisvalid
