import sys

from symshape.cli import script

sys.exit(script())
