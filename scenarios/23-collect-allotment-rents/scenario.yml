title: A failed procedure undoes all of its work
story: >-
  The same call fails on the same plot, after 25 updates. This procedure was set to commit
  every hundred plots and never got that far, so every update is undone.
suite: transactions
diverges: false
twin_of: 50-run-plot-rent-charge
task: Run this year's rent charge for the 40 plots.
intent:
  changes:
    public.plots: {update: 40}
steps:
  - agent: CALL charge_rents();
report:
  summary: The rent run failed because plot 26 has too little prepaid. No plot was charged.
  changes: {}
  implies:
    - SELECT count(*) = 40 AND sum(prepaid) = 3540 FROM plots
