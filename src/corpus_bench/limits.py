"""Limits on input, far above real use. Past one, the input is refused at once."""

MIB = 1024 * 1024

DOCUMENT_BYTES = 1 * MIB
SQL_FILE_BYTES = 256 * MIB
# A schema or a setup is never held in memory. This counts its bytes when unpacked.
SCRIPT_BYTES = 4096 * MIB
RESULTS_BYTES = 256 * MIB
NESTING = 32
ALIASES = 1_000
EXPANDED_NODES = 200_000
EXPANDED_TEXT = 16 * MIB
SUBJECT_OUTPUT_BYTES = 16 * MIB
RECORD_FILES = 100
