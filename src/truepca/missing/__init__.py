"""Missing cells: estimate a covariance from the cells that are there, and fill the rest."""
