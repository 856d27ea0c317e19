"""Speech recognition with Whisper, and telling voices apart."""
