"""Self-contained HTML reports, and the JSON summaries that hold the same numbers."""
