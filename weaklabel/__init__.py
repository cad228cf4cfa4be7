"""Turn raw text and word lists into a named-entity recogniser."""
