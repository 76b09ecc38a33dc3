"""Settle each target from 0 to 20 for four fours, with + - * / and joining.

Each gets an expression or a proof that there is none, all in one certificate, fours.json.
"""

import fourops

targets = range(21)
table = fourops.prove([4, 4, 4, 4], targets=targets, concat=True, certificate="fours.json")
if not table.proved:
    raise SystemExit(table.message)

for target in targets:
    print(f"{target:2}  {table.solutions.get(target, 'none, proved')}")

# Whoever is sent the file can check it, and need not trust the search that wrote it.
verification = fourops.verify("fours.json")
print("verified:" if verification else "rejected:", verification.message)
