"""Run three back ends on dealt puzzles, sum the runs up in pandas, and save a plot as cactus.png.

It needs pandas, and the extra `plot`.
"""

import pandas as pd

import fourops

# Half of the puzzles have no solution, since a refutation is what tells encodings apart.
suite = fourops.generate(6, game="24", unsolvable=0.5, seed=1, jobs=1)
# With one job, the runs do not compete for the processor.
study = fourops.compare(file=suite, backends="z3,cpsat,cpsat:model=textbook", jobs=1)
print(f"The back ends agreed on {study.agreed} of {study.puzzles} puzzles.")

runs = pd.DataFrame(study.rows)
print(pd.crosstab(runs["backend"], runs["status"]))
print("Median seconds:")
print(runs.pivot_table(index="backend", columns="status", values="seconds", aggfunc="median"))

study.plot("cactus").savefig("cactus.png")
