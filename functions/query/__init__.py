"""The query function. This file runs before the app's imports."""

import gc

# A cold start makes hundreds of thousands of objects that all stay, and by default every 2,000 start a collection.
gc.set_threshold(100_000)
