"""What the Analyse page holds and does. No toolkit: the page is a view of it."""
