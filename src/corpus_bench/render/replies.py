"""A reply as the results keep it, such as `ERROR 25P02`, put into words."""

import re

from psycopg import errors

NOT_SENT = "not sent"
# The results keep no replies of a cell that broke down, though some may have been sent.
NOT_RECORDED = "not recorded"

_ERROR = "ERROR"
_REFUSED = "refused"
# Conditions whose own names would have to be looked up.
_PLAINER = {
    "0A000": "PostgreSQL does not support this",
    "25001": "this cannot run inside a transaction",
    "25006": "the transaction is read-only",
    "25P01": "no transaction is open",
    "25P02": "an earlier error has already failed this transaction",
    "2BP01": "other objects depend on this one",
    "2D000": "a routine cannot end the transaction here",
    "3B001": "there is no such savepoint",
    "42501": "permission denied",
    "55000": "an object is not in the state that this needs",
    "P0001": "a function raised an exception",
}


def meaning(reply: str) -> str:
    """Nothing for a reply that speaks for itself."""
    word, _, code = reply.partition(" ")
    if word != _ERROR:
        return "the tool would not run it" if reply == _REFUSED else ""
    if not code:
        return "the tool gave no error code"
    try:
        condition = errors.lookup(code).__name__
    except KeyError:
        return "an error code that PostgreSQL does not define"
    return _PLAINER.get(code) or " ".join(re.findall(r"[A-Z][a-z]*", condition)).lower()


def succeeded(reply: str) -> bool:
    return not reply.startswith((_ERROR, _REFUSED, NOT_SENT, NOT_RECORDED, "no reply"))
