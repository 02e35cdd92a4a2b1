"""The files around the one that is analysed, known from their text alone: who defines what, and who calls whom."""
