"""The file formats that belong to no vendor."""
