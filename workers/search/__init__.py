"""Search sources, their quotas, and the query issuer."""
