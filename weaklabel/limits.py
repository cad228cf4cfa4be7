"""Stated limits, all far above real use. Input past one is refused with a message."""

# Characters in one document, and so in one line or table cell.
MAX_DOCUMENT_LENGTH = 100_000_000

# Characters in one dictionary term. The longest chemical names have about a hundred.
MAX_TERM_LENGTH = 200

# Overlapping occurrences of terms for each character, over a batch of text. Real lists give less than one.
MAX_MATCHES_PER_CHARACTER = 10

# Characters in one cell of a raw word list: a name with all its aliases.
MAX_NAMES_CELL_LENGTH = 5_000

# The count of a repeat in a user's regular expression, times those of its repeated groups.
MAX_REPEATS = 10_000

# Entity types in one run. The CRF's work grows with the square of this number.
MAX_TYPES = 500

# Bytes in an .xlsx file once unpacked: a small archive can unpack to more than a laptop's memory.
MAX_XLSX_BYTES = 1_000_000_000

# Rows in one sheet, as in Excel. A damaged row number would otherwise stand for billions of empty rows.
MAX_SHEET_ROWS = 1_048_576

# Cells in one sheet, with the empty ones to the left of a filled one.
MAX_SHEET_CELLS = 30_000_000

# Bytes of dictionaries inside a lattice file or a model, once unpacked. A million terms take about 40 million.
MAX_STORED_DICTIONARY_BYTES = 1_000_000_000

# Characters in one cell of an .xlsx file that we write, as in Excel.
MAX_CELL_LENGTH = 32_767
