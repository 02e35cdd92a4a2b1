"""Decides who may approve, and whether an approval still covers the content."""
