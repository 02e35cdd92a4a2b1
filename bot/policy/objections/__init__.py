"""What a person stopped stays stopped: on the same pull request, and where the same work comes back."""
