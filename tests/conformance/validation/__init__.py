"""One real run of each of many random scenarios, against the range of the simulated runs."""
