"""What may and what must happen, worked out from what people and CI did. It imports nothing from `bot`.

`judge` is the upper bound: the reasons why a pull request may not be green, or may not be merged. `duties` is the lower
bound: when it must be. Between the two lies what depends on whether morph happened to see something, such as a comment
that was deleted before any run was sure to have read it.
"""
