"""A source at a glance: its chapters, their titles, and its mind map."""
