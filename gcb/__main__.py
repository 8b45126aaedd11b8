"""`python -m gcb`."""

from gcb.cli import main

raise SystemExit(main())
