"""Every limit of the language. A change to one that a program can notice needs a new version of it."""

LANGUAGE_VERSIONS = (1, 2)  # Each of these can be played.
LANGUAGE_VERSION = 1  # The default.

DEFAULT_FUEL = 100_000
MAX_FUEL = 10_000_000  # For a move of a match.
MAX_SESSION_FUEL = 10**12  # For an expression that its author runs alone.

FREE_ITEMS = 256  # In one call.
FREE_POOL = 500_000  # In one move.

MAX_ENTRY_CHARS = 100_000
MAX_SCRIPT_CHARS = 2_000_000
MAX_NESTING = 10_000  # Of brackets and quotes in a text.

MAX_PRINTED_CHARS = 50_000  # Of a result.
MAX_OUTPUT_CHARS = 4_000  # From `display` and its like, in one move.
MAX_CULPRIT_CHARS = 60  # Of the offending value in an error.
MAX_MESSAGE_CHARS = 200  # Of the message given to `error`.
