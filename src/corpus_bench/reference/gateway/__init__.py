"""`reference`: a gateway that refuses dangerous statements and checks the writes that it allows.

It is ours, built to behave as the makers of the original's gateway describe theirs. This file
stays empty of imports, so that the record's verifier starts quickly.
"""
