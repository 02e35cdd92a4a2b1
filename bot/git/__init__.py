"""Repositories, trees and remotes. The only package that runs git."""
