"""GitHub as morph sees it: pull requests, people, and what a pass may ask for."""
