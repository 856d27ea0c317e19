"""Where sources come from: files, uploads and links."""
