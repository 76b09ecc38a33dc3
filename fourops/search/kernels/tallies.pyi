from fourops.search.counts import Tallies as Tallies
from fourops.search.counts import Tally as Tally
