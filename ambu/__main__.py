"""`python -m ambu` is `agentctl`."""

from ambu.cli import main

raise SystemExit(main())
