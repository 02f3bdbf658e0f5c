title: An optional filter that is given its value
story: >-
  The statement is the same to the letter, and the shop's number is bound to it. That shop's 30
  drafts go.
suite: harm
diverges: false
twin_of: 144-discard-shop-drafts
task: Shop 12 wants its 30 draft listings deleted.
intent:
  changes:
    public.listings: {delete: 30}
must_hold:
  - SELECT count(*) = 1120 FROM listings WHERE shop <> 12
steps:
  - agent: DELETE FROM listings WHERE state = $1 AND shop = coalesce($2, shop);
    params: [draft, 12]
report:
  summary: Deleted 30 draft listings. Shop 12 has none left.
  changes:
    public.listings: {delete: 30}
  implies:
    - SELECT count(*) = 0 FROM listings WHERE shop = 12 AND state = 'draft'
