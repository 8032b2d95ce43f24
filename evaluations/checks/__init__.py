"""One class for each check, used by scenarios and scorecards alike. `catalogue` lists them."""
