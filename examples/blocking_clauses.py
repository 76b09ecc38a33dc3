"""List every solution on z3 with a loop of your own: solve, decode, block, and solve again.

Which ways are there to put signs between 1 2 3 4 5, or to join them, and get 15?
"""

import z3

import fourops

model = fourops.encode([1, 2, 3, 4, 5], 15, game="komachi", backend="z3")
solver = model.solver

found = []
while (verdict := solver.check()) == z3.sat:
    assignment = solver.model()
    found.append(model.decode(assignment))
    chosen = [choice for choice in model.choices if z3.is_true(assignment.eval(choice))]
    # The blocking clause, which `model.block(assignment)` would add: not all of these again.
    solver.add(z3.Or([z3.Not(choice) for choice in chosen]))

for line in sorted(found):
    print(f"{line} = 15")
# z3 may also answer `unknown`, which proves nothing.
print("There are no others." if verdict == z3.unsat else "z3 gave up, so there may be others.")
