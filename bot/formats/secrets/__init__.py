"""Recognises credentials in any text, for the secrets validator to report and for every output to mask."""
