"""What can happen in a step, each with its weight.

A move acts on the stand-in and tells the oracle what was meant. It returns the login of whoever pushed, if anyone did.
One that is not possible raises `Refusal` before it has changed anything.
"""

from tests.simulation.moves import branches, surroundings, words

MOVES = branches.MOVES | words.MOVES | surroundings.MOVES
