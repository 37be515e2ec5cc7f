"""What the page reads: sentences with their places, whole documents, and signs of change."""
