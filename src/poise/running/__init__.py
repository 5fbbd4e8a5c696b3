"""Running a model: the loop, its plan, its record, its folder, and flips."""
