"""How large an import may be. Each limit is far above real use, and past it a file is refused."""

MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 2 << 30
MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 500_000_000

# In characters. A record is a line, a cell or a JSON item, and may hold a whole conversation.
MAX_TEXT_LENGTH = 20_000
MAX_RECORD_LENGTH = 2_000_000

# Levels of objects and arrays inside one JSON item.
MAX_NESTING = 32

# A workbook's strings and styles are held in memory, so its limits are tighter. Real sheets
# pack about tenfold; the ratio applies only to workbooks that unpack to a size that matters.
MAX_WORKBOOK_BYTES = 512 << 20
MAX_WORKBOOK_RATIO = 100
WORKBOOK_RATIO_FROM_BYTES = 16 << 20
MAX_SHEET_ROWS = 1_048_576
MAX_SHEET_CELLS = 50_000_000

# A bot's documents are parsed whole, and its examples are held in memory.
MAX_BOT_FILE_BYTES = 64 << 20
MAX_BOT_BYTES = 512 << 20
MAX_BOT_RATIO = 200
BOT_RATIO_FROM_BYTES = 16 << 20
MAX_BOT_FILES = 100_000
MAX_BOT_EXAMPLES = 2_000_000
MAX_YAML_NODES = 2_000_000
