"""The results format and its upgrades, folders of results, deltas and shards."""
