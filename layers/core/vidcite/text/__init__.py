"""Words, terms, languages and numbers. The rules that know English live here."""
