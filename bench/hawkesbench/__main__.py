"""``python -m hawkesbench``."""

import sys

from hawkesbench.cli.main import main

sys.exit(main())
