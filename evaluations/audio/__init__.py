"""Sound: files, detection, recognition and synthesis. What imports numpy needs the speech extra."""
