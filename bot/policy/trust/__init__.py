"""Works out how far an author is trusted, and what may be approved without a person."""
