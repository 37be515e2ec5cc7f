"""The user's files, as documents in the index."""
