"""Model-labelled regions: masks from SAM, names from the backbone."""
