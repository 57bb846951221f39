import sys

from exactproj.cli import main

sys.exit(main())
