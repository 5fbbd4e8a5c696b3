"""The first step of reading: opening a file as named arrays, or as a table."""
