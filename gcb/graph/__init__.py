"""The Graph value, with its splits, ego-nets and search. It knows no files."""
