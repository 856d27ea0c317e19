"""The stated limits. Input past one is refused before any work is done on it."""

MAX_RECORDING_SECONDS = 12 * 3600
MAX_FILE_BYTES = 20 * 2**30
MAX_CAPTION_BYTES = 64 * 2**20
MAX_DOCUMENT_BYTES = 512 * 2**20
MAX_TEXT_BYTES = 16 * 2**20
MAX_UNPACKED_BYTES = 2**30  # Of a Word or PowerPoint file, which is read into memory whole.
MAX_OFFICE_XML_BYTES = 64 * 2**20  # Parsed XML takes over ten times its size.
MAX_OFFICE_PARTS = 30_000
MAX_PAGES = 3000
MAX_PICTURE_PIXELS = 8192 * 4352  # 8K video
MAX_QUESTION_CHARS = 2000
MAX_REQUEST_BYTES = 2**20
MAX_NAME_CHARS = 300
MAX_TAGS = 50
MAX_CHOSEN_SOURCES = 1000
MAX_RESULTS = 50
MAX_MENTIONS_PAGE = 500
MAX_EXCERPT_WORDS = 8000  # About 14,000 tokens with their times. Assistants cut a result off at 25,000.
MAX_CLIP_SECONDS = 20 * 60  # Also of a reel.
MAX_REEL_CITATIONS = 50  # Its link lists them all.
MAX_LINK_CHARS = 2000
MAX_DOWNLOAD_BYTES = 4 * 2**30
MAX_FEED_BYTES = 32 * 2**20
MAX_FEED_SECONDS = 20  # Also for a transcript or chapters beside an episode.
MAX_ENTRIES = 1000  # Episodes or videos from one link at a time.
