"""The page of results: live for `review --web`, and as one file for `report`."""
