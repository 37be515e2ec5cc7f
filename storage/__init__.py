"""The database, all SQL, and the text index."""
