"""The second step: layouts that have a name."""
