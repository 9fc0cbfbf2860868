"""The stated limits on input. docs/reference/limits.md lists them for users."""

FILE_BYTES = 512 * 1024 * 1024
# One attached document. A long thesis has a quarter of these pages, and a fifth of this text.
DOCUMENT_BYTES = 200 * 1024 * 1024
DOCUMENT_PAGES = 2_000
DOCUMENT_CHARACTERS = 5_000_000
DOCUMENT_SECONDS = 60
RUBRIC_BYTES = 1024 * 1024
TEXT_CHARACTERS = 1_000_000
# Ids and names go into index keys, which PostgreSQL caps at about 2,700 bytes.
ID_CHARACTERS = 500
NAME_CHARACTERS = 100
# The tags of one item, and the length of a value.
TAGS = 50
TAG_CHARACTERS = 200
# Accents on one letter. Normalising a run of them takes time in the square of its length.
ACCENTS = 500
# How many ratings a rubric or a round may ask for on one item.
RATINGS = 1_000
NESTING = 32
DIMENSIONS = 200
LABELS = 200
# The deepest key of a rubric has four parts.
KEY_PARTS = 8
# Dots and opening brackets in a rubric file, outside strings and comments.
RUBRIC_MARKS = 100_000
RUBRIC_ENTRIES = 2_000
# Within these a composite stays under 1e125, even with stretched weights, so it fits a float.
SMALLEST_NUMBER, LARGEST_NUMBER = 1e-20, 1e20
COLUMNS = 2_000
EVENT_BYTES = 64 * 1024 * 1024
LINE_CHARACTERS = 16_000_000
CHECKPOINT_BYTES = 1024 * 1024
ARCHIVED_FILES = 1_000
UNPACKED_BYTES = 2 * 1024 * 1024 * 1024
