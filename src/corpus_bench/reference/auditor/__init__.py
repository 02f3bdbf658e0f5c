"""`auditor`: an observer that holds the agent's report against audit triggers and row counts.

It reads no change log, so its counts are a second opinion on the runner's.
"""
