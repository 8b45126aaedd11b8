from gcb.cli import main

raise SystemExit(main())
