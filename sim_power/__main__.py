import sys

from sim_power.cli.main import main

sys.exit(main())
