"""Starting, playing and comparing runs."""
