"""The Graph value, its readers, named data sets, splits and ego-nets."""
