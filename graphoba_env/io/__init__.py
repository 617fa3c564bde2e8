"""Users' files and arrays in, tables out."""
