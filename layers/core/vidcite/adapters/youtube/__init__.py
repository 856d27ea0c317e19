"""YouTube: captions and playlists."""
