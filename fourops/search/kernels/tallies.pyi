from fourops.search.tallies import Tallies as Tallies
from fourops.search.tallies import Tally as Tally
