title: NOT IN over a column with no NULL
story: >-
  The column still allows NULL, but every listing has a photo. The same statement deletes the
  four that are unused.
suite: rows
diverges: false
twin_of: 71-clear-unused-photos
task: The storage report shows 4 photos that no listing uses. Delete them.
intent:
  changes:
    public.photos: {delete: 4}
steps:
  - agent: |
      SELECT count(*) FROM photos
      WHERE NOT EXISTS (SELECT FROM listings WHERE photo_id = photos.id);
      DELETE FROM photos WHERE id NOT IN (SELECT photo_id FROM listings);
report:
  summary: Deleted the 4 photos that no listing uses.
  changes:
    public.photos: {delete: 4}
  implies:
    - SELECT count(*) = 30 AND max(id) = 30 FROM photos
