"""Real servers, stand-ins and scoring rules that the tests and the benchmarks share."""
