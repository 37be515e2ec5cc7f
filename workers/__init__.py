"""One sub-package for each job: a thin actor over plain functions."""
