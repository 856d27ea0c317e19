"""From a file or a link to stored evidence."""
