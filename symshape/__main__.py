import sys

from symshape.cli import main

sys.exit(main())
